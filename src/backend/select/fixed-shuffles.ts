/** A shuffle whose pattern is known, as in a butterfly, is a few plain moves. Those need not wait for `a0`. */

import type { AluOp } from '../../nir/alu-ops.ts';
import { evaluate } from '../../nir/evaluate.ts';
import type { Instr } from '../../nir/instr.ts';
import { imm, type Operand, part, view } from '../ir/ir.ts';
import type { Selector } from './selector.ts';

const MAX_DEPTH = 4;
// biome-ignore format: a table
const LANE_ARITHMETIC = new Set<Instr['op']>([
  'iadd', 'isub', 'iand', 'ior', 'ixor', 'inot', 'ishl', 'ushr', 'ieq', 'ine', 'ilt', 'ige', 'ult', 'uge',
]);
/** In lanes: the strides that a destination can have. */
const STEPS = [1, 2, 4];

/** What `instr` is in each lane, if it follows from the lane's index alone. */
function valuesByLane(instr: Instr, simd: number, depth = 0): bigint[] | null {
  const each = (valueIn: (lane: number) => bigint): bigint[] => Array.from({ length: simd }, (_, i) => valueIn(i));
  if (instr.isConst) return each(() => instr.value);
  if (instr.op === 'load_subgroup_invocation') return each(BigInt);
  if (!LANE_ARITHMETIC.has(instr.op) || depth === MAX_DEPTH) return null;
  const srcs = instr.srcs.map((src) => valuesByLane(src, simd, depth + 1));
  if (srcs.includes(null)) return null;
  const inLane = (lane: number): { value: bigint }[] => srcs.map((values) => ({ value: values![lane] }));
  return each((lane) =>
    BigInt.asUintN(instr.bitSize, evaluate(instr.op as AluOp, instr.srcs[0].bitSize, inLane(lane))!),
  );
}

/** `count` lanes that are `step` apart, and their sources, which are as far apart or all the same. */
interface Move {
  readonly count: number;
  readonly into: readonly [first: number, step: number];
  readonly from: readonly [first: number, step: number];
}

function movesFor(sources: number[], first: number, step: number, count: number): Move[] {
  const fits = (sourceStep: number): boolean =>
    Array.from({ length: count }).every((_, i) => sources[first + i * step] === sources[first] + i * sourceStep);
  const sourceStep = [0, step].find(fits);
  if (sourceStep !== undefined) return [{ count, into: [first, step], from: [sources[first], sourceStep] }];
  return [0, count / 2].flatMap((skipped) => movesFor(sources, first + skipped * step, step, count / 2));
}

const lanesOf = (lane: Instr, simd: number): number[] | undefined =>
  valuesByLane(lane, simd)?.map((value) => Number(value) % simd);

/** Gives each lane the dword of `source()` that `sources` names, unless that would take too many moves. */
function permute(s: Selector, sources: number[], source: () => Operand): Operand | null {
  const { simd } = s.program;
  const [moves] = STEPS.map((step) =>
    Array.from({ length: step }, (_, first) => movesFor(sources, first, step, simd / step)).flat(),
  ).sort((a, b) => a.length - b.length);
  if (moves.length > Math.max(4, simd / 4 + 1)) return null;

  const dwords = source();
  const at = (vector: Operand, [first, step]: Move['into']): Operand =>
    view(vector, { offsetBytes: 4 * first, strideBytes: 4 * step });
  if (moves.length === 1) return s.lanes.copy(at(dwords, moves[0].from));
  const result = part(s.program.newReg({ kind: 'vector', pinned: true }));
  for (const { count, into, from } of moves) s.channels(count).mov(at(result, into), at(dwords, from));
  return s.lanes.copy(result);
}

/** `source` has its lanes side by side. */
export function fixedShuffle(s: Selector, source: Operand, lane: Instr): Operand | null {
  const sources = lanesOf(lane, s.program.simd);
  return sources ? permute(s, sources, () => source) : null;
}

/** Two values in one register. That cannot be spilled, so only the latest is used again. */
function joined(s: Selector, values: Instr[]): Operand {
  const latest = s.reuse('joined', () => ({ values: [] as Instr[], dwords: imm(0) }));
  if (values.some((value, i) => value !== latest.values[i])) {
    const reg = s.program.newReg({ kind: 'vector', components: 2, pinned: true });
    for (const [i, value] of values.entries()) s.channels(s.program.simd).mov(part(reg, i), s.value(value));
    Object.assign(latest, { values, dwords: part(reg) });
  }
  return latest.dwords;
}

/** A `bcsel` of two shuffles, as in `intel_sub_group_shuffle_down`: a window on their values side by side. */
export function fixedChoice(s: Selector, { srcs: [condition, x, y] }: Instr): Operand | null {
  const isShuffle = (src: Instr): boolean => src.op === 'shuffle' && s.isInThisBlock(src);
  if (!isShuffle(x) || !isShuffle(y)) return null;
  const { simd } = s.program;
  const takesX = valuesByLane(condition, simd);
  const [fromX, fromY] = [x, y].map(({ srcs }) => lanesOf(srcs[1], simd));
  if (!takesX || !fromX || !fromY) return null;
  const sources = takesX.map((takes, lane) => (takes === takesX[0] ? 0 : simd) + (takes ? fromX : fromY)[lane]);
  const values = (takesX[0] ? [x, y] : [y, x]).map(({ srcs }) => srcs[0]);
  return permute(s, sources, () => joined(s, values));
}
