import { analyzeLiveness } from '../analyze/analyze-liveness.ts';
import { addRange, overlaps } from '../analyze/live-range.ts';
import { type Inst, type Program, type Reg, view } from '../ir/ir.ts';

/** Removes copies, most of them left by phis, by merging their two registers where no lane needs both at once. */
export function optCoalesce(program: Program): void {
  const copiesByDepth: Inst[][] = [];
  program.forEachInst((inst, { loopDepth }) => {
    if (inst.isCopy && !copiesByDepth[loopDepth]?.push(inst)) copiesByDepth[loopDepth] = [inst];
  });
  if (copiesByDepth.length === 0) return;

  const { ranges } = analyzeLiveness(program, true);
  const parents = program.regs.slice();
  const rootOf = (reg: Reg): Reg => {
    let at = reg;
    while (parents[at.id] !== at) at = parents[at.id] = parents[parents[at.id].id];
    return at;
  };
  for (const { dst, srcs } of copiesByDepth.reverse().flat()) {
    const pair = [rootOf(dst.reg!), rootOf(srcs[0].reg!)];
    const [small, large] = ranges[pair[0].id].length < ranges[pair[1].id].length ? pair : pair.reverse();
    if (small === large || overlaps(ranges[small.id], ranges[large.id])) continue;
    addRange(ranges[large.id], ranges[small.id]);
    parents[small.id] = large;
  }

  for (const block of program.blocks) {
    block.insts = block.insts.filter((inst) => {
      inst.mapOperands((operand, reg) => (parents[reg.id] === reg ? operand : view(operand, { reg: rootOf(reg) })));
      return !inst.isCopy || inst.dst.reg !== inst.srcs[0].reg;
    });
  }
}
