/** Sources with the modifiers and types that make the instruction before them unnecessary. */

import { type DataType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Instr } from '../../nir/instr.ts';
import { absolute, inverted, isUniform, negated, type Operand, retype, view } from '../ir/ir.ts';
import type { Selector } from './selector.ts';

export const floatType = ({ bitSize }: Instr): DataType => (bitSize === 16 ? 'hf' : bitSize === 32 ? 'f' : 'df');

export function floatSource(s: Selector, instr: Instr): Operand {
  if (instr.op !== 'fneg' && instr.op !== 'fabs') return s.value(instr, floatType(instr));
  const [inner] = instr.srcs;
  const operand = instr.op === 'fneg' && inner.op === 'fabs' ? floatSource(s, inner) : s.value(inner, floatType(inner));
  return instr.op === 'fneg' ? negated(operand) : absolute(operand);
}

export function logicSource(s: Selector, instr: Instr): Operand {
  return instr.op === 'inot' ? inverted(s.value(instr.srcs[0])) : s.value(instr);
}

type Field = readonly [type: DataType, offsetBytes: number];

const EXTRACTED: Record<string, DataType> = { extract_u8: 'ub', extract_i8: 'b', extract_u16: 'uw', extract_i16: 'w' };
const MASKED: Record<number, Field> = { 255: ['ub', 0], 65535: ['uw', 0] };
const SHIFTED: Record<string, Record<number, Field>> = {
  ushr: { 16: ['uw', 2], 24: ['ub', 3] },
  ishr: { 16: ['w', 2], 24: ['b', 3] },
};

/** Which bytes of its first source `instr` extends to 32 bits, if that is all it does. */
function fieldOf({ op, srcs: [first, second], bitSize }: Instr): Field | undefined {
  if (bitSize !== 32) return undefined;
  if (op === 'u2u32' && first.bitSize < 32) return [first.bitSize === 8 ? 'ub' : 'uw', 0];
  if (op === 'i2i32' && first.bitSize < 32) return [first.bitSize === 8 ? 'b' : 'w', 0];
  if (!second?.isConst) return undefined;
  if (op in EXTRACTED) return [EXTRACTED[op], second.low * TYPE_BYTES[EXTRACTED[op]]];
  return op === 'iand' ? MASKED[second.low] : SHIFTED[op]?.[second.low];
}

/** The value as a byte or a word of some register, if it is one. */
export function narrowSource(s: Selector, instr: Instr): Operand | null {
  if (instr.op === 'load_subgroup_invocation') return s.thread.laneIndices();
  if (instr.op === 'load_given_local_id') return s.inputs.localIds[instr.attrs.component ?? 0];
  const field = fieldOf(instr);
  if (!field) return null;
  const holder = s.value(instr.srcs[0]);
  // A byte of an interleaved pair would need a stride that no region has.
  if (holder.reg?.paired && !isUniform(holder)) return null;
  return holder.reg && view(holder, { type: field[0], offsetBytes: field[1] });
}

/** A value of 8 or 16 bits where it lies, which is higher up in a dword if it was cut from there. */
export function fieldSource(s: Selector, instr: Instr, type: DataType): Operand {
  const narrow = instr.info.alu?.kind === 'resize' ? narrowSource(s, instr.srcs[0]) : null;
  const holdsAll = narrow && narrow.strideBytes < 0 && 8 * TYPE_BYTES[narrow.type] >= instr.bitSize;
  return holdsAll ? retype(narrow, type) : s.value(instr, type);
}

/** As `floatSource`, but the upper half of a dword is read in place, unless a separate float pipe forbids that. */
export function floatOrUpperHalf(s: Selector, instr: Instr): Operand {
  const isCut = instr.op === 'u2u16' && !s.target.hasSplitPipes;
  return isCut ? fieldSource(s, instr, 'hf') : floatSource(s, instr);
}

export const isWord = ({ type }: Operand): boolean => TYPE_BYTES[type] === 2;

/** The value as `type`, or as a word that means the same. */
export function integerSource(s: Selector, instr: Instr, type: 'd' | 'ud'): Operand {
  const narrow = narrowSource(s, instr);
  return narrow && (narrow.type === 'uw' || (narrow.type === 'w' && type === 'd')) ? narrow : s.value(instr, type);
}

/**
 * Whether each lane's value starts where that lane's result will. The last source of a three-source instruction has
 * no region of its own, and on Gfx12.5 neither has any source of an instruction with a float result.
 */
export function linesUp(operand: Operand): boolean {
  return isUniform(operand) || (operand.offsetBytes === 0 && operand.strideBytes < 0);
}
