// For each entry of each compaction table, an instruction whose short form uses it.

import { DecodeError, decode } from '../../../src/hardware/isa/decode.ts';
import { encode } from '../../../src/hardware/isa/encode.ts';
import { COMPACT_BIT } from '../../../src/hardware/isa/encoding/compaction.ts';
import { OPCODE_BITS } from '../../../src/hardware/isa/encoding/encoding.ts';
import { readBits, writeBits } from '../../../src/hardware/isa/encoding/words.ts';
import { OPCODES } from '../../../src/hardware/isa/opcodes.ts';
import { grf, immediate } from '../../../src/hardware/isa/operand.ts';
import { InternalError } from '../../../src/support/errors.ts';
import { alu } from '../isa/assembly.ts';
import { isWritable } from './encoding-cases.ts';

const OPCODES_TRIED = { twoRegisters: ['add', 'mov'], ternary: ['mad'], matrix: ['dpas'] };

/** The short form of an instruction, if it has one. Two of them keep the code a multiple of 16 bytes. */
export function shortFormOf(inst, target) {
  const { code } = encode([inst, inst], target);
  return code.length === 16 ? code.subarray(0, 8) : undefined;
}

/** The instruction that has these table indices, if it is one that we would compact to them again. */
function withIndices(opcode, indices, target) {
  const words = new Int32Array(2);
  writeBits(words, OPCODE_BITS, OPCODES[opcode].code);
  writeBits(words, COMPACT_BIT, 1);
  for (const [{ short }, index] of indices) writeBits(words, short, index);
  try {
    const [inst] = decode(new Uint8Array(words.buffer), target).instructions;
    // Each general register gets a number of its own, and each architecture register becomes the accumulator.
    [inst.dst, ...inst.srcs].forEach((operand, i) => {
      if (operand.file !== 'imm') operand.reg = { grf: 10 + 33 * i, arf: 0x20, indirect: 1 }[operand.file];
    });
    const again = isWritable(inst, target) && shortFormOf(inst, target);
    const [[{ short }, index]] = indices;
    return again && readBits(new Int32Array(again.buffer), short) === index ? inst : undefined;
  } catch (error) {
    if (error instanceof DecodeError || error instanceof InternalError) return undefined;
    throw error;
  }
}

const indicesOf = ({ table }) => [...table.keys()].filter((index) => table[index] !== undefined);

/** An entry may make sense only beside certain entries of one other table: an odd offset needs bytes, say. */
function* companions(others) {
  const firsts = others.map((other) => [other, indicesOf(other)[0]]);
  yield firsts;
  for (const [i, other] of others.entries())
    for (const index of indicesOf(other).slice(1)) yield firsts.with(i, [other, index]);
}

function instructionWith(form, mapping, index, target) {
  const others = target.encoding.shortForms[form].filter((other) => other.table && other !== mapping);
  for (const rest of companions(others)) {
    for (const opcode of OPCODES_TRIED[form]) {
      const inst = withIndices(opcode, [[mapping, index], ...rest], target);
      if (inst) return inst;
    }
  }
}

/** `{ entry, inst }` for each entry; there is no `inst` if we have no instruction that uses it. */
export function compactionCases(target) {
  const isTernary = (table) => target.encoding.shortForms.ternary.some((mapping) => mapping.table === table);
  return Object.keys(OPCODES_TRIED).flatMap((form) =>
    target.encoding.shortForms[form]
      .filter(({ table }) => table && !(form === 'matrix' && isTernary(table)))
      .flatMap((mapping, number) =>
        indicesOf(mapping).map((index) => ({
          entry: `${form} ${number}[${index}]`,
          inst: instructionWith(form, mapping, index, target),
        })),
      ),
  );
}

/** The short form keeps 12 bits of an immediate, and each type expands them in its own way. */
export function shortImmediates(target) {
  // biome-ignore format: a table
  const immediates = [['f', 0xbf80_0000], ['ud', 0xfff], ['d', -2048], ['d', 2047], ['uw', 0xfff], ['w', -3], ['hf', 0xbc10]];
  return immediates
    .flatMap(([type, bits]) =>
      ['f', 'ud', 'd'].map((wide) => alu('add', 16, grf(2, wide), [grf(4, wide, 0, [1, 1, 0]), immediate(type, bits)])),
    )
    .flatMap((inst) => [inst, { ...inst, srcs: [{ ...inst.srcs[0], vstride: 8, width: 8, hstride: 1 }, inst.srcs[1]] }])
    .flatMap((inst) => (shortFormOf(inst, target) ? decode(shortFormOf(inst, target), target).instructions : []));
}
