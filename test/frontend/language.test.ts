import { expect, test } from 'vitest';
import { kernelNames, spirvToNir } from '../../src/middle/spirv-to-nir/spirv-to-nir.ts';
import { Op } from '../../src/spirv/op.ts';
import { launch, moduleOf } from '../middle/spirv-to-nir/kernels.ts';
import { compileFor } from '../support/compile.ts';
import { compileTree, errorsOf } from './sources.ts';

const floatsFrom = async (source, values, options) =>
  launch(await moduleOf(source, options), { out: Float32Array.from(values) });

/** For each kernel, `ok` or its line and error. */
const outcomesOf = (module) =>
  kernelNames(module).map((name) => {
    try {
      return compileFor(module, name, 'adl') && 'ok';
    } catch ({ diagnostics: [{ line, message }] }) {
      return `${line}: ${message}`;
    }
  });

const USES_OVERLOADS = 'kernel void run(global float *p) { p[0] = max(p[0], 1.5f); p[1] = max(1, 7, (int)p[1]); }';
const THREE_WAY_MAX = '(int a, int b, int c) { return max(max(a, b), c); }';

test.each([
  ['plainly', { 'main.cl': `int max${THREE_WAY_MAX}\n${USES_OVERLOADS}` }],
  [
    'in a header',
    { 'main.cl': `#include "a.h"\n${USES_OVERLOADS}`, 'a.h': `__attribute__((overloadable)) int max${THREE_WAY_MAX}` },
  ],
  ['through macros', { 'main.cl': `#define JOIN(a, b) a##b\nint JOIN(m, ax)${THREE_WAY_MAX}\n${USES_OVERLOADS}` }],
])("a user's overload, declared %s, leaves the built-in ones visible", async (_, tree) => {
  expect(launch((await compileTree(tree)).module, { out: Float32Array.of(0.5, 3) })).toEqual([1.5, 7]);
});

test.each([
  ['function', 'uint bit_reverse(uint x) { return x + 1; }', 'bit_reverse(*p)'],
  [
    'static overload',
    'static __attribute__((overloadable)) int dot(char4 a, char4 b) { return a.x + b.x; }',
    'dot((char4)*p, (char4)1)',
  ],
  ['table', 'constant uint bit_reverse[] = {0, 0, 0, 4};', 'bit_reverse[*p]'],
  ['sub-group function', 'uint sub_group_ballot(int x) { return x + 1; }', 'sub_group_ballot(*p)'],
])("a user's %s keeps the name that an extension has too", async (_, declaration, use) => {
  const module = await moduleOf(`${declaration}\nkernel void run(global uint *p) { *p = ${use}; }`);
  expect(launch(module, { out: Uint32Array.of(3) })).toEqual([4]);
});

test.each(['CL1.2', 'CL3.0'])(
  'in %s, built-ins that are called very often keep their overloads',
  async (defaultStd) => {
    const body = `
    f[0] = clamp(f[0], 1.0f, 2.0f) + min(f[1], f[1].x) + convert_float4(max(i[0], 3));
    i[1] = select(i[1], rotate(i[2], i[3]), f[0] < 1) + shuffle(i[0], as_uint4(i[2])) + mad_hi(i[0], i[1], i[2]);
    c[0] = bitselect(c[0], c[1], c[2]) + mul_hi(c[3], c[4]) + min(c[5], (char)-2) + convert_char_sat(f[2].y);`;
    const codeWith = async (unused) => {
      const source = `kernel void run(global float4 *f, global int4 *i, global char *c) { ${body} ${unused} }`;
      const { module, llvm } = await compileTree({ 'main.cl': source }, { defaultStd });
      return [compileFor(module, 'run', 'adl').code, /@_Z3min.*section "builtin"/.test(llvm)];
    };
    const [code, isDeclared] = await codeWith('');
    expect(isDeclared).toBe(false);
    expect(await codeWith(`/* ${body.repeat(200)} */`)).toEqual([code, true]);
  },
);

test.each([
  ['scalars alone', 'p[0] = min(p[0], p[1]) + min((char)-1, (char)p[1]);', [1.5, 2.5], true],
  ['vectors of no named type', 'vstore2(min(vload2(0, p), 3.0f), 0, p);', [3, 2.5], false],
])('a built-in that is called very often on %s gives their values', async (_, statement, expected, isDeclared) => {
  const source = `float __attribute__((overloadable)) max(float x) { return x; }\n#define SOME min(1, 2); min(3, 4);
    kernel void run(global float *p) { ${statement} ${'SOME '.repeat(100)} }`;
  const { llvm } = await compileTree({ 'main.cl': source });
  expect(/@_Z3min.*section "builtin"/.test(llvm)).toBe(isDeclared);
  expect(await floatsFrom(source, [4, 2.5])).toEqual(expected);
});

test('in OpenCL C 1.2, a source that names an image function still has the built-ins that take pointers', async () => {
  const source =
    'kernel void run(global float *p) { /* read_imagef */ vstore2(fract(vload2(0, p), (global float2 *)p + 1), 0, p); }';
  expect(await floatsFrom(source, [1.5, 2.25, 0, 0], { defaultStd: 'CL1.2' })).toEqual([0.5, 0.25, 1, 2]);
});

test('an overload that is only declared is for the linker, unless it is an atomic of floats', async () => {
  const module = await moduleOf(`
    __attribute__((overloadable)) int max(int, int, int);
    __attribute__((overloadable)) float atomic_min(volatile global float *, float);
    ${USES_OVERLOADS}
    kernel void least(global float *p, global int *q) { atomic_min(p, 1.0f); atomic_min(q, max(q[1], 2)); }`);
  expect(outcomesOf(module)).toEqual([expect.stringMatching(/^4: undefined function '.*max/), 'ok']);
});

test.each(['CL2.0', 'CL3.0'])('in %s, each missing feature fails only its kernel', async (defaultStd) => {
  const module = await moduleOf(
    `kernel void a(write_only image3d_t image) { write_imagef(image, (int4)0, (float4)0); }
     kernel void b(read_write image2d_t image, global int *p) { *p = read_imagei(image, (int2)0).x; }
     kernel void c(read_only image2d_depth_t image, global int *p) { *p = get_image_width(image); }
     kernel void d(read_only pipe int in, global int *p) { *p = is_valid_reserve_id(reserve_read_pipe(in, 1)); }
     kernel void e() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }
     kernel void f(global float *p) { printf("%v2f %s", vload2(0, p), "text"); }
     kernel void g(global half *p) { vstore_half(1.0f, 0, p); }`,
    { defaultStd },
  );
  const inMesa = (name) => `${name} in Mesa's ABI; compile the kernel with abi=zebin`;
  const features = [
    inMesa('images'),
    inMesa('images'),
    'depth images',
    'pipes',
    'device-side enqueue',
    inMesa('printf'),
  ];
  expect(outcomesOf(module)).toEqual([...features.map((name, i) => `${i + 1}: not supported: ${name}`), 'ok']);
});

const NEVER = [
  '__IMAGE_SUPPORT__',
  '__EMBEDDED_PROFILE__',
  ...['images', 'read_write_images', '3d_image_writes', 'pipes', 'device_enqueue'].map((name) => `__opencl_c_${name}`),
  '__opencl_c_program_scope_global_variables',
  ...['3d_image_writes', 'depth_images'].map((name) => `cl_khr_${name}`),
];
const ALWAYS = ['cl_khr_fp16', 'cl_khr_int64_base_atomics', '__ENDIAN_LITTLE__'];
const FROM_2 = ['cl_khr_subgroups', '__opencl_c_generic_address_space', '__opencl_c_work_group_collective_functions'];

test.each([
  [100, false, ALWAYS, [...FROM_2, 'cl_khr_fp64']],
  [120, true, [...ALWAYS, 'cl_khr_fp64', 'cl_intel_subgroups'], FROM_2],
  [200, false, [...ALWAYS, ...FROM_2], ['cl_khr_fp64', '__opencl_c_fp64', '__opencl_c_ext_fp64_global_atomic_add']],
  [
    300,
    true,
    [...ALWAYS, ...FROM_2, '__opencl_c_fp64', '__opencl_c_int64', '__opencl_c_ext_fp64_global_atomic_add'],
    [],
  ],
])('the macros of version %i, fp64 %s', async (version, fp64, defined, absent) => {
  const source = [
    ...defined.map((macro) => `#ifndef ${macro}\n#warning lacks ${macro}\n#endif`),
    ...[...absent, ...NEVER].map((macro) => `#ifdef ${macro}\n#warning claims ${macro}\n#endif`),
    `#if __OPENCL_C_VERSION__ != ${version} || __OPENCL_VERSION__ != 300\n#warning version\n#endif`,
    '#pragma OPENCL EXTENSION cl_khr_subgroup_ballot : enable',
    '// Naming read_imagef declares it, and must define nothing.',
  ].join('\n');
  const flags = [`-cl-std=CL${(version / 100).toFixed(1)}`];
  expect((await compileTree({ 'main.cl': source }, { flags, fp64 })).warnings).toEqual([]);
});

test('doubles are opt-in, and the error names the switch', async () => {
  const sizes = 'kernel void run(global float *p) { *p = sizeof(0.5); }';
  expect(await floatsFrom(sizes, [0])).toEqual([4]);
  expect(await floatsFrom(sizes, [0], { fp64: true })).toEqual([8]);
  expect(await floatsFrom(sizes, [0], { fp64: true, flags: ['-cl-single-precision-constant'] })).toEqual([4]);
  const [error] = await errorsOf(moduleOf('kernel void run(global double *p) {}'));
  expect(error.message).toMatch(/set the fp64 option/);
});

test.each(['-cl-fast-relaxed-math', '-cl-finite-math-only'])('infinity still works under %s', async (flag) => {
  const source = `kernel void run(global float *p) {
    p[0] = clamp(p[0], -INFINITY, 1.0f);
    p[1] = isinf(p[1]);
    #ifdef __FAST_RELAXED_MATH__
    p[2] = 1;
    #endif
  }`;
  expect(await floatsFrom(source, [-5, Infinity, 0], { flags: [flag] })).toEqual([-5, 1, Number(/fast/.test(flag))]);
});

test('a product is fused within its expression, and not across statements', async () => {
  const source =
    'kernel void run(global float *p) { float x = p[0], y = p[1], m = x * x; p[0] = m - y; p[1] = x * x - y; }';
  expect(await floatsFrom(source, [1 + 2 ** -12, 1 + 2 ** -11])).toEqual([0, 2 ** -24]);
});

test('-cl-fp32-correctly-rounded-divide-sqrt', async () => {
  const source = 'kernel void run(global float *p) { int i = get_global_id(0); p[i] = i % 2 ? sqrt(p[i]) : 3 / p[i]; }';
  const out = Float32Array.from({ length: 128 }, (_, i) => 1.37 ** i + 6);
  const expected = [...out].map((x, i) => Math.fround(i % 2 ? Math.sqrt(x) : 3 / x));
  const module = await moduleOf(source, { flags: ['-cl-fp32-correctly-rounded-divide-sqrt'] });
  expect(launch(module, { out, local: [128] })).toEqual(expected);
});

test.each([
  [['-cl-std=CL2.1'], /unknown OpenCL C version 'CL2.1'/],
  [['-cl-std=clc++'], /not supported: C\+\+ for OpenCL/],
  [['-o', 'out.ll'], /unknown clang flag '-o'/],
  [['-cl-nonsense'], /unknown argument:? '-cl-nonsense'/],
  [['-I'], /-I needs a value/],
])('the flags %j are refused', async (flags, message) => {
  await expect(moduleOf('', { flags })).rejects.toThrow(message);
});

test('source may define `restrict` itself', async () => {
  const source = '#define restrict __restrict\nkernel void run(global int *restrict p) {}';
  expect((await compileTree({ 'main.cl': source })).warnings).toEqual([]);
});

test('`restrict` does not carry a value across a barrier', async () => {
  const module = await moduleOf(
    `kernel void run(global int *restrict p) {
    int i = get_local_id(0), before = p[1 - i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 0) p[0] = 5;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 1) p[1] = p[0] - before;
  }`,
    { kernelsOnly: true },
  );
  expect(launch(module, { out: Int32Array.of(1, 0), local: [2] })).toEqual([5, 4]);
});

test.each([
  ['restrict', /^(load )+store/],
  ['', /^load store load/],
])('loads pass stores only through `restrict` pointers: "%s"', async (keyword, order) => {
  const source = `kernel void run(global int *${keyword} out, global const int *${keyword} in, int n) {
    for (int i = 0; i < 3; i++) out[i * n] = in[i * n] + 1;
  }`;
  const module = await moduleOf(source, { kernelsOnly: true });
  const accesses = compileFor(module, 'run', 'dg2')
    .listing()
    .flatMap(({ text }) => /(load|store), global/.exec(text)?.[1] ?? []);
  expect(accesses.join(' ')).toMatch(order);
  expect(accesses.indexOf('store') > 1).toBe(keyword !== '');
  const args = [{ buffer: Int32Array.of(4, 5, 6) }, { bytes: Uint8Array.of(1, 0, 0, 0) }];
  expect(launch(module, { out: new Int32Array(3), args })).toEqual([5, 6, 7]);
});

test('`restrict` in a place where C forbids it is ignored', async () => {
  const module = await moduleOf('kernel void run(restrict global int *p) { *p = 3; }', { kernelsOnly: true });
  expect(launch(module, { out: new Int32Array(1) })).toEqual([3]);
});

test('the table that LLVM makes of a CRC loop is constant data', async () => {
  const module = await moduleOf(`kernel void run(global uint *p) {
    uint crc = *p;
    #pragma nounroll
    for (int i = 0; i < 32; i++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    *p = ~crc;
  }`);
  // The CRC-32 of four zero bytes.
  expect(launch(module, { out: Uint32Array.of(0xffff_ffff) })).toEqual([0x2144df1c]);
});

test.each(['static inline __attribute__((always_inline))', 'inline'])(
  'a large function that is `%s` is optimised once, and still runs',
  async (specifiers) => {
    const module = await moduleOf(`
      typedef struct { uint word[5]; } state;
      ${specifiers} uint stir(state s) {
        #pragma unroll
        for (int i = 0; i < 500; i++) s.word[i % 5] += s.word[(i + 1) % 5] ^ i;
        return s.word[0];
      }
      kernel void run(global state *p) { state s = *p; s.word[1] = stir(s); s.word[2] = stir(s); *p = s; }`);
    expect(module.instructions.filter(({ opcode }) => opcode === Op.FunctionCall)).toHaveLength(2);
    const stir = ([...word]) => {
      for (let i = 0; i < 500; i++) word[i % 5] = (word[i % 5] + (word[(i + 1) % 5] ^ i)) | 0;
      return word[0];
    };
    const second = stir([1, 2, 3, 4, 5]);
    expect(launch(module, { out: Int32Array.of(1, 2, 3, 4, 5) })).toEqual([
      1,
      second,
      stir([1, second, 3, 4, 5]),
      4,
      5,
    ]);
  },
);

test('arguments are described down to the fields of their structs', async () => {
  const module = await moduleOf(`
    typedef struct __attribute__((packed)) { char tag; union { short n; float2 v; }; uint grid[2][3]; } cell;
    kernel void run(global const cell *cells, float3 origin) {}`);
  const [cells, origin] = spirvToNir(module, 'run').args;
  expect(origin.layout).toEqual({ kind: 'vector', scalar: 'float', length: 3, size: 16 });
  expect(cells.layout.fields.map(({ name, offset, layout }) => `${name} ${offset} ${layout.size}`)).toEqual([
    'tag 0 1',
    'n 1 2',
    'v 1 8',
    'grid 9 24',
  ]);
});
