import { expect, test } from 'vitest';
import { link } from '../../src/spirv/link.ts';
import { instruction, spirvVersion } from '../../src/spirv/module.ts';
import { Op } from '../../src/spirv/op.ts';
import { printSpirv } from '../../src/spirv/print-spirv.ts';
import { readSpirv } from '../../src/spirv/read-spirv.ts';
import { decodeString, encodeString } from '../../src/spirv/strings.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { oracleTest } from '../support/oracle.ts';
import { CALLEE, CALLER, FRAGMENT } from './modules.ts';
import { assemble, compileGlsl, kernelModule } from './tools.ts';

const UINT = instruction(Op.TypeInt, 0, 1, [32, 0]);
const binary = (instructions, header = {}) =>
  writeSpirv({ version: spirvVersion(1, 0), generator: 0, bound: 9, instructions, ...header });

test.each(['', 'abc', 'abcd', '\ufeffgrüße "😀"'])('the string %j survives', (text) => {
  expect(decodeString([7, ...encodeString(text), 9], 1)).toBe(text);
});

test('either byte order is read, at any alignment', () => {
  const bytes = binary([UINT, instruction(Op.Name, 0, 0, [1, ...encodeString('uint')])]);
  expect(writeSpirv(readSpirv(Buffer.from(bytes).swap32()))).toEqual(bytes);
  expect(writeSpirv(readSpirv(Uint8Array.of(0, ...bytes).subarray(1)))).toEqual(bytes);
});

test.each([
  ['the magic number is missing', new TextEncoder().encode('kernel void f() {}')],
  ['the magic number is missing', new Uint8Array(0)],
  ['the header is truncated', binary([]).subarray(0, 8)],
  ['not a whole number of words', binary([UINT]).subarray(0, 23)],
  ['OpTypeInt at byte 20 is truncated', binary([UINT]).subarray(0, 28)],
  ['unsupported SPIR-V version 1.7', binary([], { version: spirvVersion(1, 7) })],
  ['the id bound 4294967295', binary([], { bound: -1 })],
  ['an id outside 1 to 8', binary([instruction(Op.TypeVoid, 0, 9)])],
  ['%1 is defined twice', binary([UINT, UINT])],
  ['OpTypeVector uses %1, which is not defined', binary([instruction(Op.TypeVector, 0, 2, [1, 4])])],
  ['OpTypeInt has too few operands', binary([instruction(Op.TypeInt, 0, 1, [32])])],
  ['OpConstant has too many operands', binary([UINT, instruction(Op.Constant, 1, 2, [0, 0])])],
  ['OpString has too few operands', binary([instruction(Op.String, 0, 1, [0x61616161])])],
  ['SPIR-V size limit exceeded', new Uint8Array(2 ** 26 + 4)],
])('a bad binary is refused: %s', (message, bytes) => {
  expect(() => readSpirv(bytes, 'a.spv')).toThrow(new RegExp(`^a.spv: error: .*${message}`));
});

test('an unknown opcode is kept, and only the linker refuses it', () => {
  const bytes = binary([instruction(Op.MemoryModel, 0, 0, [2, 2]), UINT, instruction(60_000, 0, 0, [1, 2, 3])]);
  expect(writeSpirv(readSpirv(bytes))).toEqual(bytes);
  expect(() => link([bytes])).toThrow('module 1: error: cannot link: opcode 60000 is not known');
});

test('an instruction too long for its word count is refused', () => {
  expect(() => binary([instruction(Op.TypeStruct, 0, 1, new Array(70_000).fill(2))])).toThrow('OpTypeStruct of 70002');
});

oracleTest(['spirv-as', 'glslangValidator'], 'what is printed assembles to the same module', () => {
  const numbers = kernelModule({
    head: '%text = OpString "a \\"b\\" \\\\"',
    globals: `%half = OpTypeFloat 16\n%float = OpTypeFloat 32\n%double = OpTypeFloat 64\n%short = OpTypeInt 16 1
      %a = OpConstant %half 1.5\n%b = OpConstant %float 0.1\n%c = OpConstant %float -0\n%d = OpConstant %float 0x1p+128
      %e = OpConstant %double 1e-300\n%f = OpConstant %short -2\n%g = OpSpecConstantOp %short IAdd %f %f`,
  });
  for (const bytes of [...[CALLER, CALLEE, numbers].map((text) => assemble(text)), compileGlsl('frag', FRAGMENT)]) {
    const module = readSpirv(bytes);
    const again = assemble(printSpirv(module), '1.0', ['--preserve-numeric-ids']);
    expect(readSpirv(again).instructions).toEqual(module.instructions);
  }
});
