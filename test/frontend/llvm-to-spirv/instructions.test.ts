import { describe, expect, test } from 'vitest';
import { writeSpirv } from '../../../src/spirv/write-spirv.ts';
import { launch } from '../../middle/spirv-to-nir/kernels.ts';
import { validate } from '../../spirv/tools.ts';
import { oracleTest } from '../../support/oracle.ts';
import { translate } from './modules.ts';

const G = 'ptr addrspace(1)';
const AT = `%at = getelementptr i32, ${G} %in, i64 %id\n%to = getelementptr i32, ${G} %out, i64 %id`;

/** Computes the i32 `%r` from `%x`, one work-item for each input. */
const eachOf = (type, body) => `${AT}\n%x = load ${type}, ${G} %at, align 4\n${body}\nstore i32 %r, ${G} %to, align 4`;

const FLOATS = Float32Array.of(Number.NaN, -Infinity, -1.5, -1e-40, -0, 0, 1e-40, 300.5, Infinity);
const bitsOf = (...values) => [...new Int32Array(Float32Array.from(values).buffer)];

function flagsOf(tests) {
  const steps = tests.map(
    (text, i) =>
      `%t${i} = ${text}\n%v${i + 1} = insertelement <${tests.length} x i1> ${i ? `%v${i}` : 'poison'}, i1 %t${i}, i64 ${i}`,
  );
  const n = tests.length;
  return `${steps.join('\n')}\n%m = bitcast <${n} x i1> %v${n} to i${n}\n%r = zext i${n} %m to i32`;
}

const CASES = [
  {
    name: 'each float class',
    body: eachOf(
      'float',
      flagsOf([0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((i) => `call i1 @llvm.is.fpclass.f32(float %x, i32 ${1 << i})`)),
    ),
    input: FLOATS,
    expected: [2, 4, 8, 16, 32, 64, 128, 256, 512],
  },
  {
    name: 'each float comparison',
    body: eachOf(
      'float',
      flagsOf(
        'false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true'
          .split(' ')
          .map((each) => `fcmp ${each} float %x, 1.0`),
      ),
    ),
    input: Float32Array.of(1, 2, 0, Number.NaN),
    expected: [0xaaaa, 0xcccc, 0xf0f0, 0xff00],
  },
  {
    name: 'minimum passes NaN on and puts -0 first',
    body: eachOf(
      'float',
      `%m = call float @llvm.minimum.f32(float 0.0, float %x)\n%n = fcmp uno float %m, 0.0\n%b = bitcast float %m to i32\n%r = select i1 %n, i32 7, i32 %b`,
    ),
    input: FLOATS,
    expected: [7, ...bitsOf(-Infinity, -1.5, -1e-40, -0, 0, 0, 0, 0)],
  },
  {
    name: 'saturating conversion to an odd width',
    body: eachOf('float', '%n = call i5 @llvm.fptosi.sat.i5.f32(float %x)\n%r = sext i5 %n to i32'),
    input: FLOATS,
    expected: [0, -16, -1, 0, 0, 0, 0, 15, 15],
  },
  {
    name: 'odd widths and booleans to floats and back',
    body: eachOf(
      'i32',
      `%n = trunc i32 %x to i3\n%b = trunc i32 %x to i1\n%f = sitofp i3 %n to float\n%g = sitofp i1 %b to float
      %s = fadd nnan float %f, %g\n%w = fptosi float %s to i40\n%r = trunc i40 %w to i32`,
    ),
    input: Int32Array.of(2, 3, 4, 7),
    expected: [2, 2, -4, -2],
  },
  {
    name: 'reductions, shuffles and run-time lanes of an odd vector',
    body: eachOf(
      'i32',
      `%v = insertelement <5 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5>, i32 100, i32 %x
      %w = shufflevector <5 x i32> %v, <5 x i32> splat (i32 -9), <3 x i32> <i32 4, i32 0, i32 7>
      %sum = call i32 @llvm.vector.reduce.add.v5i32(<5 x i32> %v)\n%max = call i32 @llvm.vector.reduce.smax.v3i32(<3 x i32> %w)
      %e = extractelement <5 x i32> %v, i64 %id\n%s = mul i32 %sum, %max\n%r = add i32 %s, %e`,
    ),
    input: Int32Array.of(0, 2, 4),
    expected: [114 * 100 + 100, 112 * 5 + 2, 110 * 100 + 3],
  },
  ...['i2', 'i64', 'i96'].map((type) => ({
    name: `a switch on ${type}, with cases that share a block`,
    body: eachOf(
      'i32',
      `%w = sext i32 %x to i128\n%s = trunc i128 %w to ${type}
  switch ${type} %s, label %other [
    ${type} -1, label %join
    ${type} 1, label %join
    ${type} 0, label %zero
  ]
zero:\nbr label %join\nother:\nbr label %join\njoin:
      %r = phi i32 [ 10, %entry ], [ 10, %entry ], [ 20, %zero ], [ 30, %other ]`,
    ),
    input: Int32Array.of(-1, 0, 1, 2),
    expected: [10, 20, 10, 30],
  })),
  {
    name: 'constant expressions, packed structs and odd integers in an initialiser',
    rest: `
      %struct.P = type <{ i8, i32, i24 }>
      @text = private addrspace(2) constant [4 x i8] c"a\\\\\\22\\00", align 1
      @packed = addrspace(2) constant [2 x %struct.P] [%struct.P zeroinitializer, %struct.P <{ i8 1, i32 1000, i24 -2 }>], align 1
      @pointer = addrspace(2) constant ptr addrspace(2) getelementptr inbounds nuw (i8, ptr addrspace(2) @text, i64 1), align 8`,
    body: eachOf(
      'i32',
      `%p = load ptr addrspace(2), ptr addrspace(2) @pointer, align 8\n%q = getelementptr i8, ptr addrspace(2) %p, i32 %x
      %c = load i8, ptr addrspace(2) %q, align 1\n%a = zext i8 %c to i32
      %f = getelementptr [2 x %struct.P], ptr addrspace(2) @packed, i64 0, i64 %id, i32 2\n%n = load i24, ptr addrspace(2) %f, align 1
      %b = sext i24 %n to i32\n%k = load i32, ptr addrspace(2) getelementptr (%struct.P, ptr addrspace(2) @packed, i64 1, i32 1), align 1
      %s = add i32 %a, %b\n%r = add i32 %s, %k`,
    ),
    input: Int32Array.of(-1, 1),
    expected: [97 + 1000, 34 - 2 + 1000],
  },
  {
    name: 'a callee changes its own copy of a byval struct, and returns an aggregate',
    rest: `
      define internal spir_func { i33, [2 x i8] } @bump(ptr byval([2 x i32]) align 4 %p, i33 %n) {
        %old = load i32, ptr %p, align 4
        store i32 99, ptr %p, align 4
        %wide = zext i32 %old to i33
        %sum = add i33 %wide, %n
        %r = insertvalue { i33, [2 x i8] } { i33 poison, [2 x i8] c"\\01\\02" }, i33 %sum, 0
        ret { i33, [2 x i8] } %r
      }`,
    body: eachOf(
      'i32',
      `%p = alloca [2 x i32], align 4\nstore i32 %x, ptr %p, align 4
      %s = call spir_func { i33, [2 x i8] } @bump(ptr byval([2 x i32]) align 4 %p, i33 4294967295)
      %w = extractvalue { i33, [2 x i8] } %s, 0\n%h = lshr i33 %w, 32\n%carry = trunc i33 %h to i32
      %b = extractvalue { i33, [2 x i8] } %s, 1, 1\n%two = zext i8 %b to i32
      %kept = load i32, ptr %p, align 4\n%t = mul i32 %kept, %two\n%r = add i32 %t, %carry`,
    ),
    input: Int32Array.of(0, 5),
    expected: [0, 11],
  },
  ...['12', '%size'].flatMap((size) =>
    [
      [1, 0, [1, 1, 2, 3, 5]],
      [0, 1, [2, 3, 4, 4, 5]],
    ].map(([to, from, expected]) => ({
      name: `memmove of ${size} bytes from word ${from} to word ${to}`,
      body: `%size = load i64, ${G} %in, align 8\nstore [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5], ${G} %out, align 4
        %to = getelementptr i32, ${G} %out, i64 ${to}\n%from = getelementptr i32, ${G} %out, i64 ${from}
        call void @llvm.memmove.p1.p1.i64(${G} align 4 %to, ${G} align 4 %from, i64 ${size}, i1 false)`,
      input: BigInt64Array.of(12n),
      expected,
    })),
  ),
  ...[7, 1000, 1001].map((size) => ({
    name: `memset of ${size} bytes`,
    body: `%byte = load i8, ${G} %in, align 1\ncall void @llvm.memset.p1.i64(${G} align 4 %out, i8 %byte, i64 ${size}, i1 false)`,
    input: Int32Array.of(0xab),
    expected: [...new Int32Array(new Uint8Array(1008).fill(0xab, 0, size).buffer)],
  })),
  {
    name: "LLVM's own atomics",
    body: `%old = atomicrmw volatile add ${G} %out, i32 5 syncscope("workgroup") seq_cst, align 4\nfence acquire
      %b = getelementptr i32, ${G} %out, i64 1\n%pair = cmpxchg weak ${G} %b, i32 0, i32 7 acq_rel monotonic, align 4
      %won = extractvalue { i32, i1 } %pair, 1\n%one = zext i1 %won to i32
      %c = getelementptr i32, ${G} %out, i64 2\n%any = atomicrmw sub ${G} %c, i32 %one monotonic, align 4`,
    input: new Int32Array(4),
    expected: [20, 7, -1],
  },
  {
    name: 'a kernel that calls a kernel',
    rest: `
      define spir_kernel void @inner(${G} %p) {
        store i32 42, ${G} %p, align 4
        ret void
      }`,
    body: `call spir_kernel void @inner(${G} %out)`,
    input: new Int32Array(1),
    expected: [42],
  },
];

const run = (module, input, length) =>
  launch(module, { out: new Int32Array(length), args: [{ buffer: input }], local: [input.length] });

test.each(CASES)('$name', ({ body, rest, input, expected }) => {
  expect(run(translate(body, rest), input, expected.length)).toEqual(expected);
});

oracleTest('spirv-val', 'the SPIR-V for each case is valid', () => {
  for (const { body, rest } of CASES) validate(writeSpirv(translate(body, rest)));
});

describe('what cannot be translated is named', () => {
  test.each([
    ['the LLVM intrinsic llvm.readcyclecounter', '%v = call i64 @llvm.readcyclecounter()'],
    ['the LLVM instruction va_arg', `%v = va_arg ${G} %in, i32`],
    ['inline assembly', 'call void asm sideeffect "nop", ""()'],
    ['private memory of run-time size', '%p = alloca i8, i64 %id, align 1'],
    ['the atomic operation usub_sat', `%v = atomicrmw usub_sat ${G} %out, i32 1 monotonic, align 4`],
    ['atomics on 8-bit values', `%v = atomicrmw add ${G} %out, i8 1 monotonic, align 1`],
    ['vectors of addresses', `%v = getelementptr i8, ${G} %out, <2 x i64> zeroinitializer`],
    ['a call to _Z13get_global_idj with other types', 'call i64 @_Z13get_global_idj()'],
    ['the type fp128', `%v = load fp128, ${G} %in, align 16`],
  ])('%s', (feature, body) => {
    expect(() => run(translate(body), new Int32Array(1), 1)).toThrow(`not supported: ${feature}`);
  });
});
