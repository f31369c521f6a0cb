/** The launcher, on whichever device this process finds first. launcher.test.ts runs it on PoCL and the virtual GPU. */

import { ok, rejects, deepStrictEqual as same, throws } from 'node:assert/strict';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { compile } from 'unplugin-clc';
import { openDevice } from 'unplugin-clc/device';
import { dispatch } from 'unplugin-clc/sim';
import { findDevices } from '../../src/device/find-devices.ts';
import { Program } from '../../src/device/programs.ts';
import { Session } from '../../src/device/session.ts';
import { targetFor } from '../../src/hardware/targets.ts';

const [expectedRan] = process.argv.slice(2);
const files = [fileURLToPath(new URL('kernels.cl', import.meta.url))];
const gpu = await openDevice();
after(() => gpu.close());
const platform = gpu.info.platform ?? 'adl';
const { kernels } = await compile({ files, platform: `rkl,${platform}`, abi: 'zebin', emit: 'source' });
const { saxpy, values, sizes, fixed, spin, invert } = kernels;

const floats = (...items) => Float32Array.from(items);
const add = (x, y, a = 1) => gpu.dispatch(saxpy, { global: [2], args: { a, x, y } });

test('arrays are updated in place, and the result says what ran and for how long', async () => {
  const y = floats(9, 10, 20, 9);
  const { ran, nanoseconds } = await add(floats(1, 2), y.subarray(1, 3), 2);
  same([ran, y], [expectedRan, floats(9, 12, 24, 9)]);
  ok(nanoseconds > 0);
});

test('values, null, shared memory and sizes are as on the simulator', async () => {
  const r = { tag: -1, big: 2n ** 40n, pair: [1, -300] };
  const out = new BigInt64Array(4);
  await gpu.dispatch(values, {
    global: [1],
    args: { out, v: [1, 2, 3], r, last: 200, absent: null, scratch: { local: 4 } },
  });
  same(out, BigInt64Array.of(3n, 2n ** 40n - 1n, -100n, 1n));
  for (const [kernel, launch] of [
    [sizes, { global: [600, 2], offset: [7, 1] }],
    [sizes, { global: [0] }],
    [fixed, { global: [8] }],
  ]) {
    const [got, expected] = [new Uint32Array(4), new Uint32Array(4)];
    await gpu.dispatch(kernel, { ...launch, args: [{ buffer: got }] });
    dispatch(kernel, { ...launch, args: [{ buffer: expected }] });
    same(got, expected);
  }
});

test('buffers stay on the device, and work that is not awaited keeps its order', async () => {
  const start = floats(1, 2);
  const [x, y] = [gpu.buffer(start), gpu.buffer(start)];
  const [, first, , , second] = await Promise.all([add(x, y), y.read(), x.write(floats(50), 1), add(x, y), y.read()]);
  same([start, first, second], [floats(1, 2), floats(2, 4), floats(3, 54)]);
  same(await y.read(floats(0), 1), floats(54));
  await rejects(y.write(floats(1, 2), 1), /cannot write 8 bytes from element 1 of a buffer that has 8 bytes/);
  await rejects(y.read(new Int32Array(2)), /takes a Float32Array, not Int32Array/);
  await rejects(add(gpu.buffer(new Int32Array(2)), y), /argument x must be a Float32Array, not Int32Array/);
  await x.release();
  await rejects(add(x, y), /argument x has been released/);
});

test('one array given twice is one buffer, and arrays that overlap may only be read', async () => {
  const both = floats(1, 2, 3);
  await add(both, both);
  same(both, floats(2, 4, 3));
  await add(both.subarray(1), both, 0);
  await rejects(add(both.subarray(1), both), /arguments y and x overlap, and the kernel wrote to y/);
  same(both, floats(2, 4, 3));
});

test('an ImageData is an image, and a format that the device lacks is refused by name', async () => {
  const imageData = (...bytes) => ({ data: Uint8ClampedArray.from(bytes), width: 2, height: 1 });
  const [from, to] = [imageData(1, 2, 3, 4, 5, 6, 7, 8), imageData(0, 0, 0, 0, 0, 0, 0, 0)];
  const how = { normalized: false, addressing: 'clamp', filter: 'nearest' };
  await gpu.dispatch(invert, { global: [2, 1], args: { from, how, to } });
  same([...to.data], [250, 249, 248, 247, 255, 255, 255, 255]);
  const rare = { pixels: new Uint8Array(2), size: [1, 1], order: 'rg', type: 'unormInt8' };
  const launched = gpu.dispatch(invert, { global: [1], args: { from: rare, how, to } });
  await (expectedRan === 'zebin'
    ? launched
    : rejects(launched, /argument from is rg unormInt8, but .* only as .*rgba/));
});

test("Intel's runtime finds its own code in an archive", { skip: expectedRan !== 'zebin' }, async () => {
  const session = await Session.open((await findDevices())[0]);
  const build = (bytes) => Program.build(session, { ran: 'zebin', bytes }, 'saxpy');
  same((await build(saxpy.zebin)).kernel('saxpy').name, 'saxpy');
  const others = await compile({ files, entry: 'saxpy', platform: 'tgl,rkl', abi: 'zebin' });
  await rejects(build(others.kernels.saxpy.zebin), { code: 'CL_INVALID_BINARY' });
  await session.close();
});

test('ids are right for the sizes that the runtime tiles', { skip: expectedRan !== 'zebin' }, async () => {
  const tiles = [fileURLToPath(new URL('tiles.cl', import.meta.url))];
  for (const simd of targetFor(platform).simdWidths) {
    for (const kernel of Object.values((await compile({ files: tiles, platform, simd, abi: 'zebin' })).kernels)) {
      for (const size of [
        [12, 4],
        [4, 12],
        [12, 12],
        [6, 8],
        [8, 20],
        [5, 3],
      ]) {
        const pixels = new Uint32Array(size[0] * size[1]);
        const out = { pixels, size, order: 'r', type: 'unsignedInt32' };
        await gpu.dispatch(kernel, { global: size, local: size, args: { out } });
        same([...pixels], [...pixels.keys()], `${kernel.name}, SIMD${simd}, ${size}: ${pixels}`);
      }
    }
  }
});

test('a bad launch is refused by name, and the next one runs', async () => {
  const args = { a: 1, x: floats(1), y: floats(1) };
  const refuses = (kernel, launch, message) => rejects(gpu.dispatch(kernel, launch), { name: 'LaunchError', message });
  await refuses(saxpy, { global: [1], args: { ...args, a: '1' } }, /argument a must be a number/);
  await refuses(saxpy, { global: [1], locals: [1], args }, /unknown launch option locals/);
  await refuses(
    saxpy,
    { global: [1 << 16], local: [1 << 16], args },
    /at most \d+ items in a group|items is too large/,
  );
  await refuses(fixed, { global: [8], local: [8], args: { out: null } }, /the kernel requires \[4,1,1\]/);
  const bytes = { bytes: new Uint8Array(32) };
  const greedy = [{ buffer: null }, bytes, bytes, bytes, { buffer: null }, { local: 1 << 30 }];
  await refuses(values, { global: [1], args: greedy }, /bytes of shared memory/);
  await refuses(undefined, { global: [1], args }, /kernel/);
  await gpu.dispatch(saxpy, { global: [1], args });
  same(args.y, floats(2));
});

test('a kernel without code for the device says how to compile it', async () => {
  const message = /saxpy has a zebin for tgl and no source, but .+; compile it with .*emit=source/;
  const [other] = Object.values((await compile({ files, entry: 'saxpy', platform: 'tgl', abi: 'zebin' })).kernels);
  await rejects(gpu.dispatch(other, { global: [1], args: {} }), { name: 'DeviceError', message });
});

test("a failed build has OpenCL's name for the error, and the log", async () => {
  const broken = { ...saxpy, platform: 'rkl', source: 'kernel void saxpy(void) { no_such_name; }' };
  const failure = { code: 'CL_BUILD_PROGRAM_FAILURE', message: /CL_BUILD_PROGRAM_FAILURE.*\n[\s\S]*no_such_name/ };
  await rejects(gpu.dispatch(broken, { global: [1], args: { a: 1, x: null, y: null } }), failure);
});

test('the event loop turns while a kernel runs', async () => {
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const rounds = expectedRan === 'zebin' ? 100_000 : 50_000_000;
  await gpu.dispatch(spin, { global: [1], args: { out: Uint32Array.of(1), rounds: 1 } });
  turns = 0;
  await gpu.dispatch(spin, { global: [1], args: { out: gpu.buffer(Uint32Array.of(1)), rounds } });
  clearInterval(timer);
  ok(turns > 3);
});

test('closing waits for the work, and then refuses more', async () => {
  const other = await openDevice({ name: gpu.info.name.slice(1).toUpperCase() });
  const launch = { global: [1], args: { a: 1, x: floats(1), y: floats(1) } };
  await rejects(
    other.dispatch(saxpy, { ...launch, args: { ...launch.args, x: gpu.buffer(floats(1)) } }),
    /another open/,
  );
  const buffer = other.buffer(floats(1));
  await Promise.all([other.dispatch(saxpy, launch), other.close(), other.close(), buffer.release()]);
  same(launch.args.y, floats(2));
  await rejects(other.dispatch(saxpy, launch), /has been closed/);
  throws(() => other.buffer(floats(1)), /has been closed/);
  await rejects(openDevice({ name: 'abacus' }), /no OpenCL device has the name 'abacus'; choose one of 0 '/);
});
