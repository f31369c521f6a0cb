/**
 * Repeats the body of a short inner loop, so that its loads start together, neighbouring ones merge, and the loop's
 * own instructions run less often. It expects loop-closed form, and takes only loops that all lanes leave together.
 */

import type { Builder } from '../../nir/builder.ts';
import { Cloner } from '../../nir/clone.ts';
import { type Instr, loadsMemory, resolve } from '../../nir/instr.ts';
import {
  appendList,
  type Block,
  type CfList,
  firstBlock,
  type If,
  type Loop,
  type NirFunction,
} from '../../nir/shader.ts';
import { countInstrs } from '../../nir/walk.ts';
import { analyzeDivergence } from './analyze-divergence.ts';
import { countLoop, unroll, unrollInnermost } from './counted-loops.ts';
import { stepOf } from './induction.ts';

/** In instructions: an unrolled body, and the size past which a function grows no more. */
const MAX_BODY_SIZE = 384;
const MAX_FUNCTION_SIZE = 10_000;
const MAX_COUNTED_REPEATS = 1024;
/** A loop of few iterations may grow larger if it then disappears: much of each copy folds, or leaves an outer loop. */
const FEW_ITERATIONS = 32;
const MAX_WHOLE_SIZE = 1280;
/** The copies to try where they can divide the number of iterations, and where that is not known. */
const COUNTED_FACTORS = [8, 7, 6, 5, 4, 3, 2];
const OPEN_FACTOR = 4;

/** A loop that is one block, then its only exit, then at most the computation of its phis' next values. */
interface SimpleLoop {
  readonly head: Block;
  readonly tail: Block;
  readonly condition: Instr;
  readonly leavesWhen: boolean;
  /** The phis of the block after it. */
  readonly results: Instr[];
}

function asSimpleLoop({ body }: Loop, after: Block): SimpleLoop | null {
  const [head, exit, tail] = body as [Block, If, Block];
  if (body.length !== 3 || exit.kind !== 'if' || exit.condition.divergent) return null;
  const isBare = (list: CfList): boolean => list.length === 1 && firstBlock(list).instrs.length === 0;
  const isPlain = ({ op, info }: Instr): boolean =>
    info.behaviour !== 'effect' || info.access === 'store' || op === 'image_store';
  const isPure = ({ info }: Instr): boolean => info.behaviour === 'pure';
  if (!isBare(exit.thenList) || !isBare(exit.elseList) || !head.instrs.every(isPlain) || !tail.instrs.every(isPure))
    return null;
  return { head, tail, condition: exit.condition, leavesWhen: firstBlock(exit.thenList).breaks, results: after.phis };
}

/** For a loop that goes on while a counter has not reached a limit. Each method emits a condition. */
interface Lookahead {
  /** What the loop's test compares with the limit. */
  readonly tested: Instr;
  /** Given the phis' first values: one unrolled body runs to its end, and `passesRound` cannot overflow. */
  mayStart(b: Builder, start: Instr[]): Instr;
  passes(b: Builder, tested: Instr): Instr;
  /** This test passes, and so do all but the last in the next unrolled body. */
  passesRound(b: Builder, tested: Instr): Instr;
}

function findLookahead({ head, tail, condition, leavesWhen }: SimpleLoop): Lookahead | null {
  const goesOn = leavesWhen ? { ige: 'ilt', uge: 'ult', ieq: 'ine' } : { ilt: 'ilt', ult: 'ult', ine: 'ine' };
  const op = (goesOn as Partial<Record<string, 'ilt' | 'ult' | 'ine'>>)[condition.op];
  const inside = new Set([...head.phis, ...head.instrs, ...tail.instrs]);
  const side = condition.srcs.findIndex((src) => inside.has(src));
  const [tested, limit] = [condition.srcs[side], condition.srcs[1 - side]];
  const counter = head.phis.findIndex((phi) => tested === phi || tested === phi.srcs[1]);
  const step = counter < 0 ? null : stepOf(head.phis[counter]);
  if (!op || !step?.isConst || inside.has(limit)) return null;
  const rises = step.signedValue > 0n;
  const stride = rises ? step.signedValue : -step.signedValue;
  if ((op !== 'ine' && rises !== (side === 0)) || stride > 0xffffn || step.bitSize < 32) return null;

  const reach = stride * BigInt(OPEN_FACTOR - 1);
  const int = (b: Builder, value: bigint): Instr => b.int(value, step.bitSize);
  const inOrder = (value: Instr, end: Instr): [Instr, Instr] => (rises ? [value, end] : [end, value]);
  const passes = (b: Builder, value: Instr): Instr => b.alu(op, ...inOrder(value, resolve(limit)));
  const isFurtherThan = (b: Builder, value: Instr, distance: bigint): Instr =>
    b.alu('ult', int(b, distance), b.alu('isub', ...inOrder(value, resolve(limit)).reverse()));
  return {
    tested,
    passes,
    mayStart(b, start) {
      const first = tested === head.phis[counter] ? start[counter] : b.alu('iadd', start[counter], step);
      const isFar = isFurtherThan(b, first, reach - 1n);
      return op === 'ine' ? isFar : b.alu('iand', passes(b, first), isFar);
    },
    passesRound(b, value) {
      if (op === 'ine') return isFurtherThan(b, value, reach);
      return b.alu(op, ...inOrder(value, b.alu(rises ? 'isub' : 'iadd', resolve(limit), int(b, reach))));
    },
  };
}

/**
 * Emits the loop with `copies` bodies, of which only the last tests. Returns the values that its phis would take next,
 * and then its results. With `lookahead` it stops before the remainder, and the last value tested comes at the end.
 */
function emitLoop(b: Builder, loop: SimpleLoop, start: Instr[], copies: number, lookahead?: Lookahead): Instr[] {
  const { head, tail, condition, leavesWhen, results } = loop;
  return b.loop(start, (current, breakIf) => {
    let values = current;
    let cloner = new Cloner(b);
    for (let copy = 0; copy < copies; copy++) {
      cloner = new Cloner(b);
      for (const [i, phi] of head.phis.entries()) cloner.bind(phi, values[i]);
      cloner.cloneList([head, tail]);
      values = head.phis.map((phi) => cloner.copyOf(phi.srcs[1]));
    }
    const leftBehind = [...values, ...results.map((phi) => cloner.copyOf(phi.srcs[0]))];
    if (lookahead) {
      const tested = cloner.copyOf(lookahead.tested);
      breakIf(b.alu('inot', lookahead.passesRound(b, tested)), [...leftBehind, tested]);
    } else breakIf(leavesWhen ? cloner.copyOf(condition) : b.alu('inot', cloner.copyOf(condition)), leftBehind);
    return values;
  });
}

/** An unrolled loop runs while enough iterations are left, and the original one does the rest. */
function emitWithRemainder(b: Builder, loop: SimpleLoop, start: Instr[], lookahead: Lookahead): Instr[] {
  const [hasMore, ...values] = b.ifElse(
    lookahead.mayStart(b, start),
    () => {
      const leftBehind = emitLoop(b, loop, start, OPEN_FACTOR, lookahead);
      return [lookahead.passes(b, leftBehind.pop()!), ...leftBehind];
    },
    () => [b.bool(true), ...start, ...loop.results.map(({ bitSize }) => b.undef(bitSize))],
  );
  return b.ifElse(
    hasMore,
    () => emitLoop(b, loop, values.slice(0, start.length), 1).slice(start.length),
    () => values.slice(start.length),
  );
}

const isWaitedFor = (instr: Instr): boolean =>
  loadsMemory(instr) || instr.op === 'image_sample' || instr.op === 'image_load';

/** Emits the unrolled loop and returns its results, unless unrolling would not pay. */
function emitUnrolled(b: Builder, original: Loop, loop: SimpleLoop): Instr[] | undefined {
  const { instrs, phis } = loop.head;
  const start = phis.map(({ srcs }) => srcs[0]);
  const fits = (copies: number): boolean => copies * instrs.length <= MAX_BODY_SIZE;
  if (!fits(2)) return undefined;
  const counted = countLoop(b, original, MAX_COUNTED_REPEATS);
  const factor = counted && COUNTED_FACTORS.find((copies) => (counted.repeats + 1) % copies === 0 && fits(copies));
  if (factor) return emitLoop(b, loop, start, factor).slice(start.length);
  const lookahead = fits(OPEN_FACTOR) && instrs.some(isWaitedFor) && findLookahead(loop);
  return lookahead ? emitWithRemainder(b, loop, start, lookahead) : undefined;
}

/** Appends every iteration of a loop that is short in all, whatever its shape, and then the block after it. */
function tryUnrollingWhole(b: Builder, loop: Loop, after: Block): boolean {
  const size = Math.max(1, countInstrs(loop.body));
  const copies = Math.floor(Math.max(MAX_BODY_SIZE / size, Math.min(MAX_WHOLE_SIZE / size, FEW_ITERATIONS)));
  const counted = !loop.divergent && countLoop(b, loop, copies - 1);
  if (counted) unroll(b, counted, after);
  return Boolean(counted);
}

function tryUnrollingInPart(b: Builder, original: Loop, after: Block): boolean {
  const loop = asSimpleLoop(original, after);
  b.position = loop ? loop.condition.position : null;
  const results = loop && emitUnrolled(b, original, loop);
  if (!results) return false;
  for (const [index, phi] of after.phis.entries()) phi.replacement = results[index];
  appendList(b.list, [after]);
  return true;
}

/** Of nested loops it unrolls the innermost that it can. */
export function optUnroll(fn: NirFunction): boolean {
  analyzeDivergence(fn);
  const limit = fn.idCount + MAX_FUNCTION_SIZE - countInstrs(fn.body);
  return unrollInnermost(
    fn,
    (b, loop, after) => fn.idCount < limit && (tryUnrollingWhole(b, loop, after) || tryUnrollingInPart(b, loop, after)),
  );
}
