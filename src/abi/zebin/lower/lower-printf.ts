/**
 * `printf` appends a record to a buffer, which the runtime formats after the launch. The buffer starts with the offset
 * of the next record. A record is the format's address, then a tag and the value of each argument.
 */

import type { Builder } from '../../../nir/builder.ts';
import type { Attrs, Instr } from '../../../nir/instr.ts';
import { rewrite } from '../../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../../nir/shader.ts';
import { hasInstr } from '../../../nir/walk.ts';
import { badInput, withPlace } from '../../../support/errors.ts';
import { HostStrings, type Literal } from './host-strings.ts';
import { type Conversion, type PrintedArgument, readFormat } from './printf-format.ts';
import { runtimeValue } from './runtime-value.ts';

const BUFFER_BYTES = 4 << 20;
const ADDRESS_BYTES = 8;
const MAX_FORMAT_BYTES = 16_383;

/** By the width of a number: the tag of one, and of a vector. */
const INTEGER_TAGS: Record<number, number[]> = { 8: [1, 9], 16: [2, 10], 32: [3, 11], 64: [6, 12] };
const FLOAT_TAGS: Record<number, number[]> = { 32: [4, 13], 64: [8, 14] };
const TAG = { string: 5, pointer: 7 };

const DWORD: Attrs = { mode: 'mem_global', alignMul: 4 };

function argumentsOf({ srcs, attrs: { printedKinds, printedLengths } }: Instr): PrintedArgument[] {
  const scalars = srcs.slice(1);
  return printedKinds!.map((kind, i) => ({ kind, values: scalars.splice(0, printedLengths![i]) }));
}

function dwordsOf(b: Builder, strings: HostStrings, { kind, values, integerBits, isSigned }: Conversion): Instr[] {
  if (kind === 'string') return [b.int(TAG.string), ...b.repack([strings.translate(b, values[0])], 32)];
  if (kind === 'pointer') return [b.int(TAG.pointer), ...b.repack([b.u2u(values[0], 64)], 32)];
  const numbers = values.map((value) => {
    if (kind === 'int') return isSigned ? b.i2i(value, integerBits) : b.u2u(value, integerBits);
    return value.bitSize === 16 ? b.alu('f2f32', value) : value;
  });
  const [scalarTag, vectorTag] = (kind === 'int' ? INTEGER_TAGS : FLOAT_TAGS)[numbers[0].bitSize];
  const packed = b.repack(numbers, 32);
  if (numbers.length === 1) return [b.int(scalarTag), ...packed];
  // Narrow numbers are packed, and then padded to a dword each.
  const padding = numbers.slice(packed.length).map(() => b.int(0));
  return [b.int(vectorTag), b.int(numbers.length), ...packed, ...padding];
}

/** Returns 0, or -1 if the buffer is full. */
function append(b: Builder, strings: HostStrings, record: Instr[]): Instr {
  const buffer = b.repack(
    [0, 1].map((half) => runtimeValue(b, 'printf_buffer', half)),
    64,
  )[0];
  const at = (offset: Instr): Instr => b.alu('iadd', buffer, b.u2u(offset, 64));
  const start = b.intrinsic('deref_atomic', [buffer, b.int(4 * record.length)], { ...DWORD, atomicOp: 'iadd' }, 32);
  const write = (): Instr[] => {
    const address = at(start);
    for (let i = 0; i < record.length; i += 4)
      b.intrinsic('store_deref', [b.addOffset(address, 4 * i), b.vec(record.slice(i, i + 4))], DWORD);
    return [b.int(0)];
  };
  const drop = (): Instr[] => {
    // Otherwise the offset would wrap in the end, and later records would overwrite the first.
    b.intrinsic('deref_atomic', [buffer, b.int(BUFFER_BYTES)], { ...DWORD, atomicOp: 'umin' }, 32);
    // The runtime reads up to the end of the buffer, and older ones know no end marker. So empty records fill the rest.
    const empty = b.vec(b.repack([strings.addressOf(b, '')], 32));
    b.loop([start], ([offset], breakIf) => {
      breakIf(b.alu('ult', BUFFER_BYTES - ADDRESS_BYTES, offset));
      b.intrinsic('store_deref', [at(offset), empty], DWORD);
      return [b.alu('iadd', offset, ADDRESS_BYTES)];
    });
    return [b.int(-1)];
  };
  return b.ifElse(b.alu('uge', BUFFER_BYTES - 4 * record.length, start), write, drop)[0];
}

function print(b: Builder, strings: HostStrings, call: Instr, [literal, ...others]: Literal[]): Instr {
  if (literal.text.length > MAX_FORMAT_BYTES)
    throw badInput(`printf: a format may have ${MAX_FORMAT_BYTES} bytes at most`);
  const printThis = (): Instr[] => {
    const { format, conversions } = readFormat(literal.text, argumentsOf(call));
    const address = b.repack([strings.addressOf(b, format)], 32);
    return [append(b, strings, [...address, ...conversions.flatMap((each) => dwordsOf(b, strings, each))])];
  };
  if (others.length === 0) return printThis()[0];
  const isThis = b.alu('ieq', call.srcs[0], b.addOffset(b.addressOf(literal.variable), literal.offset));
  return b.ifElse(isThis, printThis, () => [print(b, strings, call, others)])[0];
}

export function lowerPrintf(fn: NirFunction, shader: Shader): boolean {
  if (!hasInstr(fn.body, ({ op }) => op === 'printf')) return false;
  const strings = new HostStrings(fn, shader);
  rewrite(fn, (b, instr) => {
    if (instr.op !== 'printf') return undefined;
    return withPlace(instr.position, () => {
      const formats = strings.literalsAt(instr.srcs[0]);
      if (!formats) throw badInput('printf: the format must be a string literal');
      return print(b, strings, instr, formats);
    });
  });
  shader.stringData = strings.bytes;
  return true;
}
