/**
 * Builds payloads in place: a value that is computed shortly before it is copied into one, and not needed much
 * longer, is computed there instead.
 */

import { isFloatType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { type Inst, isUniform, laneOffsetBytes, type MachineOp, type Operand, type Program, view } from '../ir/ir.ts';

/** The whole payload is live from its first part on, so a distant part would waste registers. */
const MAX_DISTANCE = 48;

// biome-ignore format: a table
const ANY_STRIDE = new Set<MachineOp>([
  'mov', 'sel', 'cmp', 'add', 'mul', 'and', 'or', 'xor', 'not', 'shl', 'shr', 'asr', 'add3', 'mad',
]);

/** Whether `operand` of `inst` may be moved into `target`. */
function canMove(inst: Inst, operand: Operand, target: Operand, program: Program): boolean {
  const { op, srcs, dst } = inst;
  if (
    op === 'send' ||
    op === 'dpas' ||
    op === 'shuffle' ||
    op === 'readElement' ||
    op === 'define' ||
    operand.strideBytes >= 0
  )
    return false;
  const isTernaryResult = inst.isTernary && operand === dst;
  if (isTernaryResult && laneOffsetBytes(target, 0) % program.target.ternaryDstAlignBytes !== 0) return false;
  if (!target.reg!.paired || target.reg!.kind === 'block') return true;
  // Lanes of a pair are two dwords apart. Only integer instructions mix strides, and not in a third source.
  if (!ANY_STRIDE.has(op) || isFloatType(dst.type) || isFloatType(srcs[0].type)) return false;
  return TYPE_BYTES[operand.type] === 4 && (srcs.length < 3 || isUniform(srcs[2]));
}

export function optPayloads(program: Program): void {
  const totals = new Int32Array(program.regs.length);
  const writes = new Int32Array(program.regs.length);
  program.forEachInst(({ dst, srcs }) => {
    if (dst.reg) writes[dst.reg.id]++;
    for (const { reg } of srcs) if (reg) totals[reg.id]++;
  });

  const moveInto = (insts: Inst[], at: number): boolean => {
    const { dst: target, srcs } = insts[at];
    const { reg } = srcs[0];
    if (!reg?.isSimple || writes[reg.id] !== 1 || (reg.kind === 'vector') !== (target.reg!.kind === 'vector'))
      return false;
    const touching: Inst[] = [];
    let reads = 0;
    const visit = (inst: Inst): boolean => {
      const operands = [inst.dst, ...inst.srcs].filter((operand) => operand.reg === reg);
      touching.push(inst);
      reads += operands.length - Number(inst.dst.reg === reg);
      return operands.every((operand) => canMove(inst, operand, target, program));
    };
    const mentions = (inst: Inst): boolean => inst.dst.reg === reg || inst.srcs.some((src) => src.reg === reg);
    for (let i = at; touching.at(-1)?.dst.reg !== reg; i--) {
      if (i < 0 || at - i > MAX_DISTANCE || (mentions(insts[i]) && !visit(insts[i]))) return false;
    }
    for (let i = at + 1; reads < totals[reg.id]; i++) {
      if (i >= insts.length || i - at > MAX_DISTANCE || (mentions(insts[i]) && !visit(insts[i]))) return false;
    }
    const inPayload = { reg: target.reg, component: target.component };
    for (const inst of touching)
      inst.mapOperands((operand) => (operand.reg === reg ? view(operand, inPayload) : operand));
    return true;
  };

  for (const block of program.blocks) {
    block.insts = block.insts.filter((inst, at, insts) => {
      const { reg } = inst.dst;
      const fillsPayload = inst.isRawMove && !reg!.isSimple && !reg!.pinned && reg!.kind !== 'flag';
      return !(fillsPayload && moveInto(insts, at));
    });
  }
}
