/**
 * NIR to machine IR. The rule tables list every operation that the back end accepts. It expects LCSSA, `divergent` on
 * every value, and integers of 32 bits: narrower ones only next to a conversion, load or store, and 64-bit ones only
 * as addresses, in atomics, and beside the doubles of a GPU that has them.
 *
 * Uniform branches use the same structured instructions as divergent ones. Two fused EUs share an instruction
 * pointer, so a plain jump is safe only if both threads agree on it, which uniformity within a thread does not promise.
 */

import { movesHalves } from '../../nir/alu-ops.ts';
import { type Instr, loadsMemory } from '../../nir/instr.ts';
import type * as nir from '../../nir/shader.ts';
import { type CfList, firstBlock, lastBlock, type Shader } from '../../nir/shader.ts';
import { breaksOf, forEachInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';
import { InternalError } from '../../support/errors.ts';
import { Cursor, not, predicated } from '../ir/builder.ts';
import { Block, discard, type Node, Program, part, type Span } from '../ir/ir.ts';
import type { ThreadSetup } from '../launch-abi.ts';
import { computesOnDoubles } from '../lower/native-doubles.ts';
import { isDivergent } from './analyze-per-lane.ts';
import { ATOMIC_RULES } from './atomics.ts';
import { BLOCK_RULES } from './blocks.ts';
import { BOOLEAN_RULES, COMPARISON_RULES, laneFlag } from './booleans.ts';
import { CONVERSION_RULES } from './conversions.ts';
import { FLOAT_RULES } from './floats.ts';
import { IMAGE_RULES } from './images.ts';
import { comparedAddend, INTEGER_RULES } from './integers.ts';
import { endThread, findInputReads, LAUNCH_RULES } from './launch.ts';
import { MATRIX_RULES } from './matrices.ts';
import { MEMORY_RULES } from './memory.ts';
import { copyPhiSources, phiType } from './phi-copies.ts';
import { PRIVATE_REGISTER_RULES } from './private-registers.ts';
import { type Rule, type Rules, Selector } from './selector.ts';
import { SUBGROUP_RULES } from './subgroups.ts';
import { ADDRESS_RULES, wideRuleFor } from './wide.ts';

const RULES: Rules = {
  ...COMPARISON_RULES,
  ...FLOAT_RULES,
  ...CONVERSION_RULES,
  ...MEMORY_RULES,
  ...BLOCK_RULES,
  ...ATOMIC_RULES,
  ...ADDRESS_RULES,
  ...IMAGE_RULES,
  ...SUBGROUP_RULES,
  ...MATRIX_RULES,
  ...LAUNCH_RULES,
};

function ruleFor(instr: Instr, rules: Rules): Rule {
  const { op, srcs, info, bitSize } = instr;
  const srcBits = srcs.at(-1)?.bitSize ?? 0;
  let rule = (srcBits === 1 && BOOLEAN_RULES[op]) || rules[op];
  if (info.alu && !movesHalves(info.alu)) {
    const isIntegerComparison = bitSize === 1 && srcBits > 1 && info.alu.srcs[0].base !== 'float';
    if (computesOnDoubles(instr) || (op === 'bcsel' && bitSize === 64)) rule = wideRuleFor(instr) ?? rule;
    else if (Math.max(bitSize, srcBits) > 32 || (isIntegerComparison && srcBits < 32)) rule = undefined;
    else if (bitSize === 32 && srcs[0].bitSize === 32) rule ??= INTEGER_RULES[op];
  }
  if (!rule) throw new InternalError(`the back end has no ${op} from ${srcBits} to ${bitSize} bits`);
  return rule;
}

/** What encloses a list. */
interface Scope {
  readonly loopDepth: number;
  readonly nested: boolean;
  readonly convergent: boolean;
  /** The blocks that leave the innermost loop. */
  readonly breaks: Block[];
}

/** The first and last block of a list. */
type Ends = readonly [first: Block, last: Block];

const spanOf = ([first, last]: Ends): Span => [first.index, last.index + 1];

/**
 * Whether the else side only gives phis the value that they have when the other side's load is skipped. It then goes
 * first, for otherwise its write would have to wait for the load.
 */
function defaultsLoad({ elseList: [block, ...rest] }: nir.If, { phis }: nir.Block): boolean {
  const isEmpty = rest.length === 0 && (block as nir.Block).instrs.length === 0;
  return isEmpty && phis.some(({ srcs }) => loadsMemory(srcs[0]) || srcs[0].info.access === 'blockLoad');
}

class Walker {
  private readonly s: Selector;
  private readonly rules: Rules;
  /** The phis that a block's end leads to, and which of their sources it supplies. */
  private readonly edges = new Map<nir.Block, [phis: Instr[], index: number]>();

  constructor(s: Selector, rules: Rules) {
    this.s = s;
    this.rules = rules;
  }

  private declarePhis({ phis }: nir.Block, preds: nir.Block[]): void {
    for (const phi of phis) this.s.define(phi, this.s.builderFor(phi).temp(phiType(phi)));
    if (phis.length > 0) for (const [index, pred] of preds.entries()) this.edges.set(pred, [phis, index]);
  }

  private open(out: Node[], scope: Scope, preds: Block[]): Block {
    const { blocks } = this.s.program;
    const block = new Block(blocks.length, scope.loopDepth, scope.nested, scope.convergent);
    for (const pred of preds) block.preds.push(pred);
    blocks.push(block);
    out.push(block);
    this.s.enter(block);
    return block;
  }

  /** Whether some lanes may wait while the thread runs a part of `node`. */
  private makesLanesWait(node: nir.If | nir.Loop): boolean {
    return isDivergent(node) || this.s.target.errata.runsDisabledBlocks;
  }

  list(list: CfList, out: Node[], scope: Scope, pred: Block): Ends {
    const { s } = this;
    const first = this.open(out, scope, [pred]);
    for (let i = 0; i < list.length; i += 2) {
      const block = list[i] as nir.Block;
      const next = list[i + 1] as nir.If | nir.Loop | undefined;
      for (const instr of block.instrs) {
        s.position = instr.position ?? s.position;
        s.define(instr, ruleFor(instr, this.rules)(s, s.builderFor(instr), instr));
      }
      if (next?.kind === 'loop') this.declarePhis(firstBlock(next.body), [block, lastBlock(next.body)]);
      const edge = this.edges.get(block);
      if (edge) copyPhiSources(s, ...edge);
      s.block.breaks = block.breaks;
      if (block.breaks) scope.breaks.push(s.block);
      if (next?.kind === 'if') this.branch(next, list[i + 2] as nir.Block, out, scope);
      else if (next) this.loop(next, list[i + 2] as nir.Block, out, scope);
    }
    return [first, s.block];
  }

  private branch(node: nir.If, after: nir.Block, out: Node[], outer: Scope): void {
    const { s } = this;
    const before = s.block;
    const swaps = lastBlock(node.elseList).breaks || defaultsLoad(node, after);
    const flag = laneFlag(s, node.condition);
    predicated(s.lanes.emit('branch', discard(), []), swaps ? not(flag) : flag);
    this.declarePhis(after, [lastBlock(node.thenList), lastBlock(node.elseList)]);

    const scope = { ...outer, nested: true, convergent: outer.convergent && !isDivergent(node) };
    const [thenList, elseList]: Node[][] = [[], []];
    out.push({ kind: 'if', divergent: isDivergent(node), thenList, elseList });
    const thenEnds = this.list(swaps ? node.elseList : node.thenList, thenList, scope, before);
    const elseEnds = this.list(swaps ? node.thenList : node.elseList, elseList, scope, before);
    if (this.makesLanesWait(node)) {
      elseEnds[0].runsBeforeStart = spanOf(thenEnds);
      if (!thenEnds[1].breaks) thenEnds[1].runsAfterEnd = spanOf(elseEnds);
    }
    this.open(
      out,
      outer,
      [thenEnds[1], elseEnds[1]].filter((end) => !end.breaks),
    );
  }

  private loop(node: nir.Loop, after: nir.Block, out: Node[], outer: Scope): void {
    const { s } = this;
    this.declarePhis(after, breaksOf(node));
    const convergent = outer.convergent && !isDivergent(node);
    const scope: Scope = { loopDepth: outer.loopDepth + 1, nested: true, convergent, breaks: [] };
    const body: Node[] = [];
    out.push({ kind: 'loop', divergent: isDivergent(node), body });
    if (outer.loopDepth === 0) s.preheader = s.block;
    const ends = this.list(node.body, body, scope, s.block);
    if (outer.loopDepth === 0) s.preheader = null;
    ends[0].preds.push(ends[1]);
    const exit = this.open(out, outer, scope.breaks);
    if (this.makesLanesWait(node)) exit.runsBeforeStart = spanOf(ends);
  }
}

export function selectInstructions(shader: Shader, setup: ThreadSetup, privateRegisters = false): Program {
  const { target, simd } = setup;
  const program = new Program(target, simd);
  const [prologue] = program.blocks;
  if (!privateRegisters) program.scratchBytes = alignUp(shader.info.scratchSize, 4) * simd;

  const start = new Cursor(program, prologue.insts);
  start.scalar.emit('define', part(program.threadHeader), []);
  const inputs = setup.startThread(start, findInputReads(shader.entry!));
  program.preamble = inputs.preamble;
  const s = new Selector(shader, program, inputs);
  const { body } = shader.entry!;
  forEachInstr(body, (instr) => {
    if (instr.op === 'uadd_carry') s.uses[instr.srcs[1 - comparedAddend(s, instr)].id]--;
  });
  const rules = privateRegisters ? { ...RULES, ...PRIVATE_REGISTER_RULES } : RULES;
  new Walker(s, rules).list(
    body,
    program.body,
    { loopDepth: 0, nested: false, convergent: true, breaks: [] },
    prologue,
  );
  endThread(s);
  return program;
}
