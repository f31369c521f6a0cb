/** Instructions that other producers of SPIR-V use and our front end does not. */

import { expect } from 'vitest';
import { readSpirv } from '../../../src/spirv/read-spirv.ts';
import { assemble, kernelModule } from '../../spirv/tools.ts';
import { oracleTest } from '../../support/oracle.ts';
import { launch, range } from './kernels.ts';

const LANES = 8;
const NUMBERS = [0, 1, 2, 3, 4, 5, 8, 25, 100];

/** Runs `code`, which turns the lane's number `%i` into `%result`. `%n5` is the number 5, and so on. */
function resultsOf(code, { head = '', globals = '', after = '' } = {}) {
  const text = kernelModule({
    head: `OpEntryPoint Kernel %run "run" %id
      OpDecorate %id BuiltIn GlobalInvocationId
      ${head}`,
    globals: `%bool = OpTypeBool
      %uchar = OpTypeInt 8 0
      %float = OpTypeFloat 32
      %uint4 = OpTypeVector %uint 4
      %ulong3 = OpTypeVector %ulong 3
      %pair = OpTypeStruct %uint %uint
      %globalUint = OpTypePointer CrossWorkgroup %uint
      %constantUint = OpTypePointer UniformConstant %uint
      %inputUlong3 = OpTypePointer Input %ulong3
      %inputUlong = OpTypePointer Input %ulong
      %signature = OpTypeFunction %void %globalUint
      ${NUMBERS.map((n) => `%n${n} = OpConstant %uint ${n}`).join('\n')}
      %minus7 = OpSpecConstantOp %uint ISub %n1 %n8
      %id = OpVariable %inputUlong3 Input
      ${globals}`,
    code: `%run = OpFunction %void None %signature
      %out = OpFunctionParameter %globalUint
      %start = OpLabel
      %idX = OpInBoundsAccessChain %inputUlong %id %n0
      %wide = OpLoad %ulong %idX
      %i = OpUConvert %uint %wide
      ${code}
      %at = OpPtrAccessChain %globalUint %out %i
      OpStore %at %result
      OpReturn
      OpFunctionEnd
      ${after}`,
  });
  return launch(readSpirv(assemble(text, '1.4')), { out: new Int32Array(LANES), local: [LANES], simd: 8 });
}

const floorMod = (x, y) => x - y * Math.floor(x / y);
const ODD = '%low = OpBitwiseAnd %uint %i %n1\n%odd = OpINotEqual %bool %low %n0';
const BALLOT = `${ODD}\n%odds = OpGroupNonUniformBallot %uint4 %n3 %odd`;

/** The odd lanes compute `%found`, and the others get zero. */
const inOddLanes = (code) => `${ODD}
  OpBranchConditional %odd %some %join
  %some = OpLabel
  ${code}
  OpBranch %join
  %join = OpLabel
  %result = OpPhi %uint %n0 %start %found %some`;

const CASES = {
  'a 64-bit scan with lanes missing': [
    inOddLanes('%sum = OpGroupNonUniformIAdd %ulong %n3 ExclusiveScan %wide\n%found = OpUConvert %uint %sum'),
    (i) => (i & 1) * (i >> 1) ** 2,
  ],
  'a product with lanes missing': [
    inOddLanes('%found = OpGroupNonUniformIMul %uint %n3 Reduce %i'),
    (i) => (i & 1) * 105,
  ],
  'a 32-bit scan with lanes missing': [
    inOddLanes('%found = OpGroupNonUniformIAdd %uint %n3 InclusiveScan %i'),
    (i) => (i & 1) * ((i + 1) >> 1) ** 2,
  ],
  OpSMod: ['%result = OpSMod %uint %i %minus7', (i) => floorMod(i, -7)],
  OpFMod: [
    `%x = OpConvertSToF %float %i
    %y = OpConvertSToF %float %minus7
    %rest = OpFMod %float %x %y
    %result = OpConvertFToS %uint %rest`,
    (i) => floorMod(i, -7),
  ],
  OpIAddCarry: ['%both = OpIAddCarry %pair %i %minus7\n%result = OpCompositeExtract %uint %both 1', (i) => +(i >= 7)],
  OpISubBorrow: ['%both = OpISubBorrow %pair %i %n3\n%result = OpCompositeExtract %uint %both 1', (i) => +(i < 3)],
  OpUMulExtended: [
    '%both = OpUMulExtended %pair %i %minus7\n%result = OpCompositeExtract %uint %both 1',
    (i) => Math.max(i - 1, 0),
  ],
  OpBitFieldSExtract: [
    '%result = OpBitFieldSExtract %uint %n100 %n2 %i',
    (i) => (i ? (25 << (32 - i)) >> (32 - i) : 0),
  ],
  OpBitFieldUExtract: ['%result = OpBitFieldUExtract %uint %minus7 %i %n3', (i) => (-7 >> i) & 7],
  OpBitFieldInsert: ['%result = OpBitFieldInsert %uint %n100 %n5 %i %n2', (i) => (100 & ~(3 << i)) | (1 << i)],
  OpBitReverse: [
    '%byte = OpUConvert %uchar %i\n%reversed = OpBitReverse %uchar %byte\n%result = OpUConvert %uint %reversed',
    (i) => [0, 4, 2, 6, 1, 5, 3, 7][i] << 5,
  ],
  OpPtrDiff: ['%there = OpPtrAccessChain %globalUint %out %i\n%result = OpPtrDiff %uint %out %there', (i) => 0 - i],
  'OpSwitch on 64 bits': [
    `%high = OpShiftLeftLogical %ulong %wide %n25
    %higher = OpShiftLeftLogical %ulong %high %n8
    OpSwitch %higher %join ${2 ** 33} %one ${3 * 2 ** 33} %other ${4 * 2 ** 33} %one
    %one = OpLabel
    OpBranch %join
    %other = OpLabel
    OpBranch %join
    %join = OpLabel
    %result = OpPhi %uint %n0 %start %n1 %one %n2 %other`,
    (i) => ({ 1: 1, 3: 2, 4: 1 })[i] ?? 0,
  ],
  'a packed struct, with a constant expression for its address': [
    '%value = OpLoad %uint %field Aligned 1\n%result = OpIAdd %uint %value %i',
    (i) => 100 + i,
    {
      head: 'OpDecorate %packed CPacked',
      globals: `%packed = OpTypeStruct %uchar %uint
        %constantPacked = OpTypePointer UniformConstant %packed
        %constantUchar = OpTypePointer UniformConstant %uchar
        %byte = OpConstant %uchar 9
        %contents = OpConstantComposite %packed %byte %n100
        %data = OpVariable %constantPacked UniformConstant %contents
        %bytes = OpSpecConstantOp %constantUchar Bitcast %data
        %second = OpSpecConstantOp %constantUchar PtrAccessChain %bytes %n1
        %field = OpSpecConstantOp %constantUint Bitcast %second`,
    },
  ],
  'a struct as a parameter and as a result': [
    `%given = OpCompositeConstruct %pair %i %n5
    %got = OpFunctionCall %pair %swap %given
    %result = OpCompositeExtract %uint %got 1`,
    (i) => i,
    {
      globals: '%swapType = OpTypeFunction %pair %pair',
      after: `%swap = OpFunction %pair None %swapType
        %p = OpFunctionParameter %pair
        %body = OpLabel
        %first = OpCompositeExtract %uint %p 0
        %swapped = OpCompositeInsert %pair %first %p 1
        OpReturnValue %swapped
        OpFunctionEnd`,
    },
  ],
  ClusteredReduce: ['%result = OpGroupNonUniformIAdd %uint %n3 ClusteredReduce %i %n4', (i) => (i < 4 ? 6 : 22)],
  OpGroupNonUniformRotateKHR: [
    '%result = OpGroupNonUniformRotateKHR %uint %n3 %i %n3 %n4',
    (i) => (i & 4) | ((i + 3) & 3),
  ],
  OpGroupNonUniformBallotBitCount: [
    `${BALLOT}\n%result = OpGroupNonUniformBallotBitCount %uint %n3 ExclusiveScan %odds`,
    (i) => i >> 1,
  ],
  OpGroupNonUniformBallotFindMSB: [`${BALLOT}\n%result = OpGroupNonUniformBallotFindMSB %uint %n3 %odds`, () => 7],
  OpGroupNonUniformLogicalXor: [
    `${ODD}
    %parity = OpGroupNonUniformLogicalXor %bool %n3 InclusiveScan %odd
    %result = OpSelect %uint %parity %n1 %n0`,
    (i) => ((i + 1) >> 1) & 1,
  ],
};

for (const [name, [code, expected, options]] of Object.entries(CASES)) {
  oracleTest('spirv-as', name, () => expect(resultsOf(code, options)).toEqual(range(LANES, expected)));
}
