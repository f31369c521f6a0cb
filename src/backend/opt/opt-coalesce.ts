import { analyzeLiveness } from '../analyze/analyze-liveness.ts';
import { addRange, overlaps } from '../analyze/live-range.ts';
import { type Inst, type Operand, type Program, type Reg, view } from '../ir/ir.ts';

const isVector = ({ reg }: Operand): boolean => reg?.kind === 'vector' && reg.isSimple;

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
  const isMerged = new Uint8Array(program.regs.length);
  const merge = (a: Reg, b: Reg): void => {
    const pair = [rootOf(a), rootOf(b)];
    const [small, large] = ranges[pair[0].id].length < ranges[pair[1].id].length ? pair : pair.reverse();
    if (small === large || overlaps(ranges[small.id], ranges[large.id])) return;
    addRange(ranges[large.id], ranges[small.id]);
    parents[small.id] = large;
    isMerged[large.id] = 1;
  };
  for (const { dst, srcs } of copiesByDepth.reverse().flat()) merge(dst.reg!, srcs[0].reg!);
  // A loop's sum holds its register throughout, for lanes that have left, so the partial sums may as well use it.
  program.forEachInst(({ op, dst, srcs: [addend] }, { loopDepth }) => {
    const isSum = loopDepth > 0 && (op === 'mad' || op === 'dp4a') && isVector(dst) && isVector(addend);
    if (isSum && isMerged[rootOf(addend.reg!).id]) merge(dst.reg!, addend.reg!);
  });

  for (const block of program.blocks) {
    block.insts = block.insts.filter((inst) => {
      inst.mapOperands((operand, reg) => (parents[reg.id] === reg ? operand : view(operand, { reg: rootOf(reg) })));
      return !inst.isCopy || inst.dst.reg !== inst.srcs[0].reg;
    });
  }
}
