import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { ABIS } from '../../src/abi/abis.ts';
import { MESA_ABI } from '../../src/abi/mesa/mesa-abi.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { decode } from '../../src/hardware/isa/decode.ts';
import { validateProgram } from '../../src/hardware/isa/validate.ts';
import { targetFor } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { compileTree } from '../frontend/sources.ts';
import { compileFor } from '../support/compile.ts';

const file = fileURLToPath(new URL('errata.cl', import.meta.url));
const { module } = await compileToSpirv({ files: [file], flags: ['-cl-std=CL2.0'], fp64: false });

function instructionsOf(entry, target) {
  return decode(compileKernel(module, entry, { target, abi: MESA_ABI }).binary.code, target).instructions;
}

const assemblyOf = (entry, platform) =>
  compileFor(module, entry, platform)
    .listing()
    .map(({ text }) => text)
    .join('\n');

test.each([
  ['noScalarByteToFloat', 'dg2', 'bytes', /scalar byte/],
  ['sharedSourceIsReadOnce', 'adl', 'scalars', /two sources lie in g\d/],
  ['fenceWritesBeforeEnd', 'adl', 'count', /shared and global memory need a fence/],
  ['fenceUncachedBeforeEnd', 'dg2', 'count', /global memory need a fence/],
  ['fenceSharedBeforeEnd', 'mtl', 'count', /shared memory need a fence/],
  ['fetchesPastEnd', 'adl', 'scalars', /must follow the end/],
  ['fetchesPastEnd', 'mtl', 'scalars', /must follow the end/],
  ['waitBeforeAddressWrite', 'dg2', 'shuffle', /write of a0/],
  ['waitAfterIndirectRead', 'adl', 'shuffle', /indirect read/],
  ['readBuffersGoStale', 'adl', 'count', /csel/],
  ['flagWritesRace', 'dg2', 'choices', /overwrites a flag/],
])('the validator refuses code that was compiled without %s, on %s', (erratum, platform, entry, rule) => {
  const target = targetFor(platform);
  const careless = { ...target, errata: { ...target.errata, [erratum]: false } };
  expect(() => validateProgram(instructionsOf(entry, careless), target)).toThrow(rule);
  expect(() => validateProgram(instructionsOf(entry, target), target)).not.toThrow();
});

test('three-source results lie where Gfx12 can name them', () => {
  const target = targetFor('adl');
  const offsets = instructionsOf('products', target).flatMap(({ opcode, dst }) =>
    opcode === 'mad' ? [dst.offsetBytes % 8] : [],
  );
  expect(offsets).toEqual([0, 0, 0, 0, 0]);
  const o = new Float32Array(1);
  dispatch(compileFor(module, 'products', 'adl'), { global: [1], args: { o, a: 2, b: 3, c: 5, d: 7 } });
  expect(o[0]).toBe(871);
});

test('scalar bytes keep their value and sign on their way to a float', () => {
  const o = new Float32Array(3);
  dispatch(compileFor(module, 'bytes', 'dg2'), { global: [1], args: { o, a: 200, w: 0x9000_0000, c: -3 } });
  expect([...o]).toEqual([200, 144, -3]);
});

test('on Gfx12 an atomic load and an atomic store are atomic messages', () => {
  expect(assemblyOf('handshake', 'adl')).toMatch(/xchg[\s\S]*\bor\b.*global|xchg[\s\S]*global.*\bor\b/);
  const [flag, data] = [Int32Array.of(0, 7), new Int32Array(2)];
  dispatch(compileFor(module, 'handshake', 'adl'), { global: [1], args: { flag, data } });
  expect([...flag, ...data]).toEqual([1, 7, 1, 7]);
});

test('on dg2 a store is written back, so that it needs no fence before the end', () => {
  const stores = (platform) => instructionsOf('scalars', targetFor(platform)).filter(({ send }) => send?.sfid === 15);
  expect(stores('dg2').at(-1).send.descriptor & 0xe003f).toBe(0xe0004);
  expect(() => validateProgram(instructionsOf('scalars', targetFor('mtl')), targetFor('arl'))).toThrow(/need a fence/);
});

test("on Gfx12 a write to an image is fenced before the end, with the message that Intel's compiler uses", async () => {
  const source = 'kernel void run(write_only image2d_t out) { write_imagef(out, (int2)(0), (float4)(1)); }';
  const { module } = await compileTree({ 'main.cl': source }, { runtimeFeatures: true });
  const adl = targetFor('adl');
  const codeFor = (target) =>
    decode(compileKernel(module, 'run', { target, abi: ABIS.zebin }).binary.code, target).instructions;
  expect(codeFor(adl).map(({ send }) => send?.descriptor)).toContain(0x0219e000);
  const careless = { ...adl, errata: { ...adl.errata, fenceWritesBeforeEnd: false } };
  expect(() => validateProgram(codeFor(careless), adl)).toThrow(/global memory need a fence/);
});

test.each([
  ['l[i] = 1;', 1],
  ['l[i] = 1; SYNC; *o = l[i ^ 1];', 1],
  ['l[i] = 1; if (n) SYNC; *o = l[i];', 2],
  ['for (;;) { l[i] += n; if (--n == o[1]) break; SYNC; }', 2],
  ['for (; n; n--) { if (i < n) l[i] += l[i + n]; SYNC; } *o = *l;', 1],
  ['o[i] = atomic_inc(l + i);', 0],
])('on bmg, shared memory is fenced on every path from a write to the end: %s', async (body, fences) => {
  const source = `kernel void run(global int *o, local int *l, int n) { int i = get_local_id(0); ${body} }`;
  const { module } = await compileTree({ 'main.cl': source }, { flags: ['-DSYNC=barrier(CLK_LOCAL_MEM_FENCE)'] });
  const lines = compileFor(module, 'run', 'bmg').listing();
  expect(lines.filter(({ text }) => text.includes('fence, shared'))).toHaveLength(fences);
});

test('on Gfx12 a fence that acquires from the device invalidates the L1 cache', () => {
  const descriptors = instructionsOf('handshake', targetFor('adl')).map(({ send }) => send?.descriptor);
  expect(descriptors).toContain(0x0219e100);
});

test('on dg1 a message serves the lanes of one 4 GB region at a time', () => {
  expect(assemblyOf('gather', 'adl')).not.toMatch(/while/);
  expect(assemblyOf('gather', 'dg1').match(/while/g)).toHaveLength(2);
  const [o, a, b] = [new Int32Array(4), Int32Array.of(1, 2, 3, 4), Int32Array.of(5, 6, 7, 8)];
  dispatch(compileFor(module, 'gather', 'dg1'), { global: [4], args: { o, a, b } });
  expect([...o]).toEqual([5, 2, 7, 4]);
});
