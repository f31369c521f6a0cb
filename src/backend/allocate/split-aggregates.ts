import type { Liveness } from '../analyze/analyze-liveness.ts';
import { Cursor } from '../ir/builder.ts';
import { type Inst, type Operand, type Program, part, type Reg, view } from '../ir/ir.ts';

const needsOwnLayout = ({ op, isWide }: Inst, { kind }: Reg): boolean =>
  op === 'send' || op === 'dpas' || isWide || (kind === 'block' && (op === 'mulLow' || op === 'mulHigh'));

/**
 * Replaces each payload or result that lives for more than `minInsts` instructions with a simple register per
 * component. Those die one by one, fit anywhere and can be spilled; the price is copies around each message.
 */
export function splitAggregates(program: Program, { ranges }: Liveness, minInsts: number): boolean {
  const pieces = new Map<Reg, Reg[]>();
  ranges.forEach((range, id) => {
    const reg = program.regs[id];
    if (range.length > 0 && !reg.isSimple && !reg.pinned && range.at(-1)! - range[0] > 2 * minInsts)
      pieces.set(reg, []);
  });
  if (pieces.size === 0) return false;

  const pieceOf = (reg: Reg, component: number): Reg => {
    const known = pieces.get(reg)!;
    known[component] ??= program.newReg({ kind: reg.kind === 'vector' ? 'vector' : 'scalar' });
    return known[component];
  };
  const toPiece = (operand: Operand): Operand =>
    view(operand, { reg: pieceOf(operand.reg!, operand.component), component: 0 });
  program.forEachInst(({ srcs }) => {
    for (const { reg, component, count } of srcs) {
      if (reg && pieces.has(reg)) for (let i = 0; i < count; i++) pieceOf(reg, component + i);
    }
  });

  for (const block of program.blocks) {
    const at = new Cursor(program, []);
    const builderFor = (reg: Reg) => (reg.kind === 'vector' ? at.lanes : at.scalar);
    const rebuild = (src: Operand, reg: Reg): Operand => {
      const temp = program.newReg(reg);
      for (let i = src.component; i < src.component + src.count; i++) {
        builderFor(reg).mov(part(temp, i), part(pieceOf(reg, i)));
      }
      return view(src, { reg: temp });
    };
    for (const inst of block.insts) {
      at.position = inst.position;
      inst.srcs = inst.srcs.map((src) => {
        if (!src.reg || !pieces.has(src.reg)) return src;
        const isVector = src.reg.kind === 'vector';
        const keepsLayout = src.count > 1 || (inst.op === 'send' ? !isVector : inst.isWide && isVector);
        return keepsLayout ? rebuild(src, src.reg) : toPiece(src);
      });
      at.insts.push(inst);
      const { reg } = inst.dst;
      if (!reg || !pieces.has(reg)) continue;
      if (needsOwnLayout(inst, reg)) {
        const temp = program.newReg(reg);
        inst.dst = view(inst.dst, { reg: temp });
        const { component, count } = inst.dst;
        pieces.get(reg)!.forEach((piece, i) => {
          if (i >= component && i < component + count) builderFor(reg).mov(part(piece), part(temp, i));
        });
      } else inst.dst = toPiece(inst.dst);
    }
    block.insts = at.insts;
  }
  return true;
}
