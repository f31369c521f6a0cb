/** Bundles `blit.cl` with Vite, runs the bundle's kernel on a device or else the simulator, and shows the result. */

import { fileURLToPath } from 'node:url';
import { type Device, DeviceError, openDevice } from 'unplugin-clc/device';
import { dispatch } from 'unplugin-clc/sim';
import clc from 'unplugin-clc/vite';
import { build } from 'vite';
import { testCard } from './test-card.ts';

const [width, height, dx, dy] = [36, 24, 12, 6];
const outDir = new URL('dist/demo/', import.meta.url);

await build({
  root: fileURLToPath(new URL('.', import.meta.url)),
  configFile: false,
  plugins: [clc()],
  build: {
    rolldownOptions: { checks: { bundlerTimings: false } },
    outDir: fileURLToPath(outDir),
    lib: { entry: 'demo-entry.ts', formats: ['es'], fileName: 'blit' },
  },
});
const { default: blit }: typeof import('./demo-entry.ts') = await import(new URL('blit.js', outDir).href);

const src = testCard(width, height);
const dst = new Uint32Array(src.length);
const launch = { global: [width, height], args: { src, dst, width, height, dx, dy } };
const report = await openDevice().then(runOnDevice, runOnSimulator);

console.log(`\n${'src'.padEnd(width)}   dst, scrolled by (${dx}, ${dy})`);
for (let y = 0; y < height; y += 2) console.log(`${drawRows(src, y)}   ${drawRows(dst, y)}`);

const wrong = src.filter((pixel, i) => {
  const [x, y] = [i % width, Math.floor(i / width)];
  return dst[((y + dy) % height) * width + ((x + dx) % width)] !== pixel;
});
console.log(`\n${blit.name} for ${blit.platform}: ${blit.zebin.length} bytes of zebin\n${report}`);
console.log(`${src.length - wrong.length} of ${src.length} pixels are right.`);
process.exitCode = wrong.length > 0 ? 1 : 0;

async function runOnDevice(gpu: Device): Promise<string> {
  const { ran, nanoseconds } = await gpu.dispatch(blit, launch).finally(() => gpu.close());
  const what = ran === 'zebin' ? 'our machine code' : "its driver's build of the source";
  return `The device ${gpu.info.name} ran ${what} in ${nanoseconds} ns.`;
}

function runOnSimulator(reason: unknown): string {
  if (!(reason instanceof DeviceError)) throw reason;
  const { instructions, simd, threads } = dispatch(blit, launch);
  return `No device: ${reason.message}.\nThe simulator ran ${instructions} SIMD${simd} instructions in ${threads} threads.`;
}

/** A character is twice as tall as it is wide, so one line of text shows two rows of pixels. */
function drawRows(pixels: Uint32Array, y: number): string {
  const rgb = (x: number, row: number): number[] => [...new Uint8Array(pixels.buffer, 4 * (row * width + x), 3)];
  const columns = Array.from({ length: width }, (_, x) => x);
  if (!process.stdout.hasColors?.(256)) {
    const brightness = ([red, green, blue]: number[]): number => (0.3 * red + 0.59 * green + 0.11 * blue) / 256;
    return columns.map((x) => ' .:-=+*#%@'[Math.floor(10 * brightness(rgb(x, y)))]).join('');
  }
  const color = (channels: number[]): number => 16 + channels.reduce((index, c) => 6 * index + Math.round(c / 51), 0);
  return `${columns.map((x) => `\x1b[38;5;${color(rgb(x, y))};48;5;${color(rgb(x, y + 1))}m▀`).join('')}\x1b[0m`;
}
