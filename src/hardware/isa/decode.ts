import type { Target } from '../targets.ts';
import { COMPACT_BIT, expandWords } from './encoding/compaction.ts';
import { JIP_BITS, layoutOf, OPCODE_BITS, UIP_BITS } from './encoding/encoding.ts';
import type { Field } from './encoding/field.ts';
import { readBits } from './encoding/words.ts';
import { type Instruction, instruction, sourceCount } from './instruction.ts';
import { OPCODES, type Opcode } from './opcodes.ts';
import { ARF, arf, SCALAR } from './operand.ts';
import { swsbUser } from './pipes.ts';
import { decodeSwsb } from './swsb.ts';

/** The bytes are not a program of this generation. */
export class DecodeError extends Error {
  constructor(offset: number, reason: string) {
    super(`unknown encoding at offset 0x${offset.toString(16)}: ${reason}`);
    this.name = 'DecodeError';
  }
}

export interface Program {
  instructions: Instruction[];
  /** The byte offset of each instruction, and then of the end. */
  offsets: Uint32Array;
}

const OPCODES_BY_CODE = new Map(Object.entries(OPCODES).map(([name, { code }]) => [code, name as Opcode]));

function readFields<Owner>(words: Int32Array, fields: Field<Owner>[], owner: Owner, offset: number): void {
  for (const { name, bits, when, decode, advice } of fields) {
    if (!when(owner)) continue;
    const value = readBits(words, bits);
    if (decode(owner, value) === false)
      throw new DecodeError(offset, `${name} is ${value}${advice ? `. ${advice}` : ''}`);
  }
}

const expanded = new Int32Array(4);

/** Leaves branch targets as byte offsets. */
function decodeOne(raw: Int32Array, offset: number, target: Target): Instruction {
  const { encoding } = target;
  const code = readBits(raw, OPCODE_BITS);
  const opcode = OPCODES_BY_CODE.get(code);
  if (!opcode || encoding.absentOpcodes.includes(opcode))
    throw new DecodeError(offset, `opcode is 0x${code.toString(16)}`);
  const { format, arity } = OPCODES[opcode];
  const compact = readBits(raw, COMPACT_BIT) === 1;
  const inst = instruction(opcode, 1, { compact });
  if (compact && format === 'nop') return inst;
  if (compact && !expandWords(raw, format, encoding.shortForms, expanded)) {
    throw new DecodeError(offset, 'a compacted field has no table entry');
  }
  const words = compact ? expanded : raw;

  if (format === 'send') {
    inst.send = { sfid: 0, descriptor: 0, exDescriptor: 0, exDescriptorDword: -1, exBso: false, endOfThread: false };
  }
  const layout = layoutOf(inst, encoding);
  readFields(words, layout.own, inst, offset);
  readFields(words, layout.dst, inst.dst, offset);
  for (let i = 0; i < sourceCount(inst); i++) {
    inst.srcs.push(arf(ARF.null, format === 'sync' ? 'ub' : 'ud', 0, SCALAR));
    readFields(words, layout.srcs[i], inst.srcs[i], offset);
  }
  readFields(words, layout.last, inst, offset);
  const swsb = decodeSwsb(readBits(words, encoding.swsb.bits), swsbUser(inst, target), encoding.swsb);
  if (!swsb) throw new DecodeError(offset, `swsb is ${readBits(words, encoding.swsb.bits)}`);
  inst.swsb = swsb;
  if (format === 'branch') inst.jip = offset + (readBits(words, JIP_BITS) | 0);
  if (format === 'branch' && arity === 2) inst.uip = offset + (readBits(words, UIP_BITS) | 0);
  return inst;
}

function resolveBranches({ instructions, offsets }: Program): void {
  const indices = new Map(Array.from(offsets, (offset, i) => [offset, i]));
  const indexAt = (destination: number, from: number): number => {
    const index = indices.get(destination);
    if (index === undefined) throw new DecodeError(offsets[from], `no instruction starts at its target ${destination}`);
    return index;
  };
  instructions.forEach((inst, i) => {
    const { format, arity } = OPCODES[inst.opcode];
    if (format === 'branch') inst.jip = indexAt(inst.jip, i);
    if (format === 'branch' && arity === 2) inst.uip = indexAt(inst.uip, i);
  });
}

/** Decodes from byte `start` to the end of `code`, or to the zeros that pad a program. Throws `DecodeError`. */
export function decode(code: Uint8Array, target: Target, start = 0): Program {
  const view = new DataView(code.buffer, code.byteOffset, code.byteLength);
  const instructions: Instruction[] = [];
  const offsets = [start];
  const raw = new Int32Array(4);
  for (let at = start; at < code.length && code.subarray(at, at + 8).some(Boolean); offsets.push(at)) {
    const size = code[at + 3] & 0x20 ? 8 : 16;
    if (at + size > code.length) throw new DecodeError(at, 'the code ends inside the instruction');
    for (let i = 0; i < size / 4; i++) raw[i] = view.getInt32(at + 4 * i, true);
    instructions.push(decodeOne(raw, at, target));
    at += size;
  }
  const program = { instructions, offsets: Uint32Array.from(offsets) };
  resolveBranches(program);
  return program;
}
