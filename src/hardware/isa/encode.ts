import { InternalError } from '../../support/errors.ts';
import type { Target } from '../targets.ts';
import { compactWords } from './encoding/compaction.ts';
import { JIP_BITS, type Layout, layoutOf, OPCODE_BITS, UIP_BITS } from './encoding/encoding.ts';
import type { Field } from './encoding/field.ts';
import { writeBits } from './encoding/words.ts';
import { hasWideImmediate, type Instruction, sourceCount } from './instruction.ts';
import { OPCODES } from './opcodes.ts';
import { isFloatType, isWordImmediate, type Operand } from './operand.ts';
import { swsbUser } from './pipes.ts';
import { encodeSwsb } from './swsb.ts';

export interface Encoded {
  /** A multiple of 16 bytes long. */
  code: Uint8Array;
  /** The byte offset of each instruction, and then of the end. */
  offsets: Uint32Array;
}

function cannotEncode({ opcode }: Instruction, reason: string): InternalError {
  return new InternalError(`cannot encode ${opcode}: ${reason}`);
}

function writeFields<Owner>(words: Int32Array, fields: Field<Owner>[], owner: Owner, inst: Instruction): void {
  for (const { name, bits, when, encode } of fields) {
    if (!when(owner)) continue;
    const value = encode(owner);
    if (!(value >= 0 && value < bits.limit)) throw cannotEncode(inst, `bad ${name} in ${JSON.stringify(owner)}`);
    writeBits(words, bits, value);
  }
}

/** Why the operands cannot share the bits that a three-source instruction has for them, if they cannot. */
function ternaryConflict({ dst, srcs }: Instruction): string | undefined {
  if (srcs.some((src) => isFloatType(src.type) !== isFloatType(dst.type))) return 'it mixes floats and integers';
  if (dst.file === 'indirect' || srcs.some((src) => src.file === 'indirect')) return 'it has an indirect operand';
  if (srcs[1].file === 'imm') return 'its middle source is an immediate';
  if (srcs.some((src) => src.file === 'imm' && !isWordImmediate(src.type))) return 'an immediate is not 16 bits wide';
}

function checkOperands(inst: Instruction): void {
  const { format } = OPCODES[inst.opcode];
  const count = sourceCount(inst);
  if (inst.srcs.length !== count && !(format === 'sync' && inst.srcs.length === 0)) {
    throw cannotEncode(inst, `it takes ${count} sources, not ${inst.srcs.length}`);
  }
  const conflict = (format === 'ternary' || format === 'matrix') && ternaryConflict(inst);
  if (conflict) throw cannotEncode(inst, conflict);
  if (format === 'basic' && count === 2 && inst.srcs[0].file === 'imm') {
    throw cannotEncode(inst, 'only its last source may be an immediate');
  }
  if (inst.dst.file === 'imm' || inst.srcs.some((src) => src.file === 'imm' && (src.negate || src.abs))) {
    throw cannotEncode(inst, 'an immediate is written or has a modifier');
  }
  if (hasWideImmediate(inst) && (inst.condition !== 'none' || inst.opcode === 'math')) {
    throw cannotEncode(inst, 'a 64-bit immediate leaves no room for a condition or a function');
  }
  if (format === 'send' && [inst.dst, ...inst.srcs].some(({ offsetBytes }) => offsetBytes !== 0)) {
    throw cannotEncode(inst, 'an operand does not start a register');
  }
  if (format === 'matrix' && inst.srcs[1].offsetBytes !== 0) throw cannotEncode(inst, 'B does not start a register');
  if (inst.opcode === 'bfn' && inst.srcs.some((src) => src.negate || src.abs)) {
    throw cannotEncode(inst, 'a source has a modifier');
  }
}

function writeAllButSources(words: Int32Array, inst: Instruction, layout: Layout, target: Target): void {
  const { encoding } = target;
  const swsb = encodeSwsb(inst.swsb, swsbUser(inst, target), encoding.swsb);
  if (swsb < 0) throw cannotEncode(inst, `no scoreboard annotation holds ${JSON.stringify(inst.swsb)}`);
  words.fill(0);
  writeBits(words, OPCODE_BITS, OPCODES[inst.opcode].code);
  writeBits(words, encoding.swsb.bits, swsb);
  writeFields(words, layout.own, inst, inst);
  writeFields(words, layout.dst, inst.dst, inst);
  writeFields(words, layout.last, inst, inst);
}

function writeSources(words: Int32Array, inst: Instruction, layout: Layout, srcs: Operand[]): void {
  for (let i = 0; i < srcs.length; i++) writeFields(words, layout.srcs[i], srcs[i], inst);
}

const isPackedRows = (src: Operand): boolean => src.file === 'grf' && src.hstride === 1 && src.vstride === src.width;

/** The same channels as `<1;1,0>`, which is how the compaction tables of Gfx12.5 spell a packed region. */
function withRowsOfOne(src: Operand): Operand {
  return isPackedRows(src) ? { ...src, vstride: 1, width: 1, hstride: 0 } : src;
}

const long = new Int32Array(4);
const respelled = new Int32Array(4);
const short = new Int32Array(2);

function encodeOne(inst: Instruction, target: Target, mayCompact: boolean): Int32Array {
  const { format } = OPCODES[inst.opcode];
  const { shortForms, absentOpcodes } = target.encoding;
  if (absentOpcodes.includes(inst.opcode)) throw cannotEncode(inst, `${target.platform} has no such opcode`);
  checkOperands(inst);
  const layout = layoutOf(inst, target.encoding);
  writeAllButSources(long, inst, layout, target);
  respelled.set(long);
  writeSources(long, inst, layout, inst.srcs);
  const hasShortForm =
    format === 'ternary' ||
    format === 'matrix' ||
    (format === 'basic' && inst.opcode !== 'math' && !hasWideImmediate(inst));
  if (!mayCompact || !inst.compact || !hasShortForm) return long;
  if (compactWords(long, format, shortForms, short)) return short;
  if (format !== 'basic' || !inst.srcs.some(isPackedRows)) return long;
  writeSources(respelled, inst, layout, inst.srcs.map(withRowsOfOne));
  return compactWords(respelled, format, shortForms, short) ? short : long;
}

function patchBranch(words: Int32Array, offsets: Uint32Array, index: number, inst: Instruction): void {
  const own = words.subarray(offsets[index] / 4, offsets[index + 1] / 4);
  const distanceTo = (target: number): number => {
    if (!(target >= 0 && target < offsets.length)) throw cannotEncode(inst, `it jumps to instruction ${target}`);
    return (offsets[target] - offsets[index]) >>> 0;
  };
  writeBits(own, JIP_BITS, distanceTo(inst.jip));
  if (OPCODES[inst.opcode].arity === 2) writeBits(own, UIP_BITS, distanceTo(inst.uip));
}

/** Lays a program out, compacts what it can, and resolves branch targets. */
export function encode(instructions: readonly Instruction[], target: Target): Encoded {
  const words = new Int32Array(instructions.length * 4);
  const offsets = new Uint32Array(instructions.length + 1);
  let lastShort = -1;
  instructions.forEach((inst, i) => {
    const encoded = encodeOne(inst, target, true);
    if (encoded === short) lastShort = i;
    words.set(encoded, offsets[i] / 4);
    offsets[i + 1] = offsets[i] + encoded.byteLength;
  });
  // Padding would be a compacted nop, which Intel's decoder rejects, so one instruction stays long instead.
  if (offsets[instructions.length] % 16 !== 0) {
    const at = offsets[lastShort] / 4;
    words.copyWithin(at + 4, at + 2);
    words.set(encodeOne(instructions[lastShort], target, false), at);
    for (let i = lastShort + 1; i < offsets.length; i++) offsets[i] += 8;
  }
  instructions.forEach((inst, i) => {
    if (OPCODES[inst.opcode].format === 'branch') patchBranch(words, offsets, i, inst);
  });
  return { code: new Uint8Array(words.buffer.slice(0, offsets[instructions.length])), offsets };
}
