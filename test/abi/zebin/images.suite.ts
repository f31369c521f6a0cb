import { expect, test } from 'vitest';
import { dispatch } from '../../../src/entries/sim.ts';
import { readSpirv } from '../../../src/spirv/read-spirv.ts';
import { moduleOf, range } from '../../middle/spirv-to-nir/kernels.ts';
import { assemble, kernelModule } from '../../spirv/tools.ts';
import { compileFor } from '../../support/compile.ts';
import { oracleTest } from '../../support/oracle.ts';
import { zebinsOf } from './kernels.ts';

const KINDS = {
  image1d_t: { size: [4], swizzle: 'x' },
  image1d_array_t: { size: [4, 3], swizzle: 'xy', isArray: true },
  image2d_t: { size: [4, 2], swizzle: 'xy' },
  image2d_array_t: { size: [4, 2, 3], swizzle: 'xyzw', isArray: true },
  image3d_t: { size: [2, 4, 2], swizzle: 'xyzw' },
};

const SAMPLERS = [
  [false, 'clamp', 'CLAMP'],
  [false, 'clampToEdge', 'CLAMP_TO_EDGE'],
  [true, 'clamp', 'CLAMP'],
  [true, 'repeat', 'REPEAT'],
  [true, 'mirroredRepeat', 'MIRRORED_REPEAT'],
].map(([normalized, addressing, name]) => ({
  sampler: { normalized, addressing, filter: 'nearest' },
  text: `CLK_NORMALIZED_COORDS_${normalized ? 'TRUE' : 'FALSE'} | CLK_ADDRESS_${name} | CLK_FILTER_NEAREST`,
}));

/** In texels. The first is where the sampler's own rounding would read the image and not the border. */
const PLACES = [-1 / 1024, 0.25, 1.25, -1.75, 1.75, 4.25, 2.75];
const ITEMS = 21;
const placeOf = (item, axis) => PLACES[(item + axis * Math.floor(item / PLACES.length + 1)) % PLACES.length];
const modulo = (a, b) => ((a % b) + b) % b;
const clamp = (index, length) => Math.min(Math.max(index, 0), length - 1);

/** The specification's texel on one axis, or NaN for the border. */
const ADDRESSED = {
  clamp: (index, length) => (index === clamp(index, length) ? index : Number.NaN),
  clampToEdge: clamp,
  repeat: modulo,
  mirroredRepeat: (index, length) => Math.min(modulo(index, 2 * length), modulo(~index, 2 * length)),
};

test.each(Object.keys(KINDS))(
  '%s gives the nearest texel or the border, with any sampler and coordinates',
  async (type) => {
    const { size, swizzle, isArray } = KINDS[type];
    const isLayer = (axis) => isArray && axis === size.length - 1;
    const reads = (sampler) => `(int4)(
    read_imagef(floats, ${sampler}, at.${swizzle}).x, read_imagei(ints, ${sampler}, at.${swizzle}).x,
    read_imagef(floats, ${sampler}, whole.${swizzle}).x, read_imagei(ints, ${sampler}, whole.${swizzle}).x)`;
    const zebinOf = await zebinsOf(`
    ${SAMPLERS.map(({ text }, i) => `constant sampler_t fixed${i} = ${text};`).join('\n')}
    kernel void run(${type} floats, ${type} ints, sampler_t given, int which, global float4 *places, global int8 *out) {
      float4 at = places[get_global_id(0)];
      int4 whole = convert_int4_rtn(at), known;
      ${SAMPLERS.map((_, i) => `if (which == ${i}) known = ${reads(`fixed${i}`)};`).join('\n')}
      out[get_global_id(0)] = (int8)(known, ${reads('given')});
    }`);
    const texels = range(
      size.reduce((a, b) => a * b),
      (i) => i + 1,
    );
    const floats = { pixels: Float32Array.from(texels), size, order: 'r', type: 'float' };
    const ints = { pixels: Int16Array.from(texels), size, order: 'r', type: 'signedInt16' };
    const kernel = zebinOf('run', isArray ? 'dg2' : 'adl');

    for (const [which, { sampler }] of SAMPLERS.entries()) {
      const { normalized, addressing } = sampler;
      // Only the border is promised so close to an edge.
      const place = (item, axis) =>
        addressing !== 'clamp' && placeOf(item, axis) === PLACES[0] ? -0.25 : placeOf(item, axis);
      const scaled = (item, axis) => place(item, axis) / (normalized && !isLayer(axis) ? (size[axis] ?? 1) : 1);
      const places = Float32Array.from(range(4 * ITEMS, (i) => scaled(i >> 2, i & 3)));
      const out = new Int32Array(8 * ITEMS);
      dispatch(kernel, { global: [ITEMS], args: { floats, ints, given: sampler, which, places, out } });

      const texelAt = (item, layerOf) =>
        texels[
          size.reduceRight((index, length, axis) => {
            const at = place(item, axis);
            return (
              index * length +
              (isLayer(axis) ? clamp(layerOf(at), length) : ADDRESSED[addressing](Math.floor(at), length))
            );
          }, 0)
        ] ?? 0;
      // Integer coordinates cannot be normalised.
      const isDefined = (_, i) => !normalized || (i & 2) === 0;
      const expected = range(8 * ITEMS, (i) => texelAt(i >> 3, i & 2 ? Math.floor : Math.round));
      expect([...out].filter(isDefined), JSON.stringify(sampler)).toEqual(expected.filter(isDefined));
    }
  },
);

const line = (...values) => ({
  pixels: Uint32Array.from(values),
  size: [values.length],
  order: 'r',
  type: 'unsignedInt32',
});

test.each([
  ['adl', 8],
  ['adl', 32],
  ['dg2', 16],
  ['mtl', 32],
])('a read_write image passes values across a barrier on %s, SIMD%i', async (platform, simd) => {
  const zebinOf = await zebinsOf(`kernel void run(read_write image1d_t image) {
    int x = get_local_id(0), last = get_image_width(image) - 1;
    write_imageui(image, x, read_imageui(image, x) + x);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    uint4 other = read_imageui(image, last - x);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    if (x % 3) write_imageui(image, x, 2 * other);
  }`);
  const image = line(...range(37, () => 100));
  const kernel = zebinOf('run', platform, simd);
  dispatch(kernel, { global: [37], local: [37], args: { image }, seed: 1 });
  expect([...image.pixels]).toEqual(range(37, (x) => (x % 3 ? 2 * (136 - x) : 100 + x)));
});

test.each([0, 3, 4, 9])('a loop of %i steps over an image is unrolled, and keeps its order', async (steps) => {
  const zebinOf = await zebinsOf(`kernel void run(image1d_t in, write_only image1d_t out, int steps) {
    uint sum = 0;
    for (int i = 0; i < steps; i++) write_imageui(out, i / 2, sum += read_imageui(in, i).x);
  }`);
  const out = line(...range(5, () => 0));
  dispatch(zebinOf(), { global: [1], args: { in: line(...range(9, (i) => 1 << i)), out, steps } });
  expect([...out.pixels]).toEqual(range(5, (x) => (2 * x < steps ? 2 ** Math.min(2 * x + 2, steps) - 1 : 0)));
  expect(
    zebinOf()
      .listing()
      .filter(({ text }) => text.includes('sampler MsgDesc')).length,
  ).toBeGreaterThan(4);
});

test('each image is read through its own binding, past one that is unused', async () => {
  const zebinOf = await zebinsOf(`
    kernel void run(image1d_t a, write_only image1d_t unread, image1d_t b, global uint *out) {
      int x = get_global_id(0);
      out[x] = x & 1 ? read_imageui(b, x).x + get_image_width(b) : read_imageui(a, x).x + get_image_width(a);
    }`);
  const out = new Uint32Array(4);
  dispatch(zebinOf(), { global: [4], args: { a: line(10, 20, 30, 40), unread: line(0), b: line(1, 2, 3, 4, 5), out } });
  expect([...out]).toEqual([14, 7, 34, 9]);
});

test("the macros of images are defined only where the ABI has them, so a portable kernel compiles for Mesa's too", async () => {
  const source = `
    #if defined(__IMAGE_SUPPORT__) || defined(__opencl_c_images) || defined(__opencl_c_program_scope_global_variables)
    kernel void run(image2d_t in) {}
    #else
    kernel void run(global float4 *in) {}
    #endif`;
  expect(compileFor(await moduleOf(source), 'run', 'adl').args[0].type).toBe('float4*');
  expect((await zebinsOf(source))().args[0]).toMatchObject({
    type: 'image2d_t',
    image: { kind: '2d', access: 'readOnly' },
  });
});

test('more samplers than a message can name are refused', async () => {
  const zebinOf = await zebinsOf(`kernel void run(${range(17, (i) => `sampler_t s${i}`)}) {}`);
  expect(zebinOf).toThrow(/:1.*sampler limit exceeded: 17 samplers/);
});

test('a launch is refused if the format is not of the kind that the kernel reads', async () => {
  const zebinOf = await zebinsOf(`kernel void run(image1d_t a, image1d_t b, image1d_t c, global float *out) {
    *out = read_imagef(a, 0).x + read_imagei(b, 0).x + get_image_width(c);
  }`);
  const kernel = zebinOf();
  expect(kernel.args.map(({ image }) => image?.values)).toEqual(['float', 'integer', undefined, undefined]);
  const args = { a: line(1), b: line(1), c: line(1), out: new Float32Array(1) };
  expect(() => dispatch(kernel, { global: [1], args })).toThrow('argument a has unsignedInt32 channels');
});

oracleTest('spirv-as', "other producers' SPIR-V may choose an image and a sampler at run time", () => {
  const text = kernelModule({
    head: `OpEntryPoint Kernel %run "run" %lane
      OpDecorate %lane BuiltIn SubgroupLocalInvocationId`,
    globals: `%bool = OpTypeBool
      %float = OpTypeFloat 32
      %uint4 = OpTypeVector %uint 4
      %image = OpTypeImage %void 1D 0 0 0 0 Unknown ReadOnly
      %sampler = OpTypeSampler
      %sampled = OpTypeSampledImage %image
      %globalUint = OpTypePointer CrossWorkgroup %uint
      %inputUint = OpTypePointer Input %uint
      %signature = OpTypeFunction %void %image %image %globalUint
      %one = OpConstant %uint 1
      %two = OpConstant %uint 2
      %level = OpConstant %float 0
      %edge = OpConstantSampler %sampler ClampToEdge 0 Nearest
      %border = OpConstantSampler %sampler Clamp 0 Nearest
      %lane = OpVariable %inputUint Input`,
    code: `%run = OpFunction %void None %signature
      %a = OpFunctionParameter %image
      %b = OpFunctionParameter %image
      %out = OpFunctionParameter %globalUint
      %start = OpLabel
      %i = OpLoad %uint %lane
      %isFirst = OpULessThan %bool %i %one
      %isEarly = OpULessThan %bool %i %two
      %source = OpSelect %image %isFirst %a %b
      %mode = OpSelect %sampler %isEarly %edge %border
      %both = OpSampledImage %sampled %source %mode
      %texel = OpImageSampleExplicitLod %uint4 %both %i Lod %level
      %red = OpCompositeExtract %uint %texel 0
      %at = OpPtrAccessChain %globalUint %out %i
      OpStore %at %red
      OpReturn
      OpFunctionEnd`,
  });
  const kernel = compileFor(readSpirv(assemble(text)), 'run', 'adl', { abi: 'zebin', validate: true });
  const out = new Uint32Array(3).fill(9);
  dispatch(kernel, { global: [3], local: [3], args: [line(5), line(7), { buffer: out }] });
  expect([...out]).toEqual([5, 7, 0]);
});
