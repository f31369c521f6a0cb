import { deepStrictEqual } from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('../corpus', import.meta.url));

/** Every case of test/corpus; its README gives the fields. */
export const ALL_CASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => {
    const description = JSON.parse(readFileSync(join(FOLDER, name, 'case.json'), 'utf8'));
    return { ...description, name, file: join(FOLDER, name, 'kernel.cl'), fp64: description.features.includes('fp64') };
  });

/** The cases that both ABIs can run, and those that need zebin. */
export const CORPUS = ALL_CASES.filter(({ tier }) => tier !== 'runtime');
export const RUNTIME_CORPUS = ALL_CASES.filter(({ tier }) => tier === 'runtime');

const bytesOf = (base64) => new Uint8Array(Buffer.from(base64, 'base64'));

const FLOATS = {
  f16: { bits: Uint16Array, fraction: 10 },
  f32: { bits: Uint32Array, fraction: 23 },
  f64: { bits: BigUint64Array, fraction: 52 },
};

function decodeFloat(type, raw) {
  const { bits, fraction } = FLOATS[type];
  const width = bits.BYTES_PER_ELEMENT * 8;
  const sign = BigInt(raw) >> BigInt(width - 1) ? -1n : 1n;
  const steps = BigInt.asUintN(width - 1, BigInt(raw));
  const exponent = Number(steps >> BigInt(fraction));
  const mantissa = Number(BigInt.asUintN(fraction, steps)) / 2 ** fraction;
  const bias = 2 ** (width - fraction - 2) - 1;
  let magnitude = exponent ? (1 + mantissa) * 2 ** (exponent - bias) : mantissa * 2 ** (1 - bias);
  if (exponent > 2 * bias) magnitude = mantissa ? Number.NaN : Number.POSITIVE_INFINITY;
  return { value: Number(sign) * magnitude, steps: sign * steps };
}

function isClose({ buffer: type, ulp = 0, abs = 0 }, gotBits, wantBits) {
  const [got, want] = [decodeFloat(type, gotBits), decodeFloat(type, wantBits)];
  if (!Number.isFinite(got.value) || !Number.isFinite(want.value)) return Object.is(got.value, want.value);
  return Math.abs(Number(got.steps - want.steps)) <= ulp || Math.abs(got.value - want.value) <= abs;
}

function checkBuffer(arg, bytes) {
  const View = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array }[arg.buffer.slice(1)];
  const [got, want] = [new View(bytes.buffer), new View(bytesOf(arg.expect ?? arg.data).buffer)];
  const inexact = arg.expect && arg.buffer in FLOATS;
  const at = want.findIndex((bits, i) => bits !== got[i] && !(inexact && isClose(arg, got[i], bits)));
  if (at >= 0) throw new Error(`${arg.name}[${at}] is 0x${got[at].toString(16)}, not 0x${want[at].toString(16)}`);
}

function toArgument({ buffer, data, image, sampler, local, value }) {
  if (image) return { pixels: bytesOf(data), size: image.size, order: image.order, type: image.type };
  if (buffer) return { buffer: bytesOf(data) };
  return sampler ?? (local ? { local } : { bytes: bytesOf(value) });
}

export const launchOf = ({ global, local, offset, args }) => ({ global, local, offset, args: args.map(toArgument) });

/** Throws on the first wrong element in the arguments of a run's launch. */
export function checkBuffers(run, { args }) {
  for (const [i, arg] of run.args.entries()) if (arg.buffer) checkBuffer(arg, args[i].buffer ?? args[i].pixels);
}

/** Work-items print in any order. */
export function checkOutput(lines, printed) {
  deepStrictEqual(printed.split('\n').filter(Boolean).sort(), lines.filter(Boolean).sort());
}

/** Launches each run of a case, throws on the first wrong element, and returns the slots used. */
export function runCase(dispatch, kernel, { runs }, options = {}) {
  const state = {};
  let slots = 0;
  for (const run of runs) {
    const launch = launchOf(run);
    const result = dispatch(kernel, { ...options, seed: run.seed ?? options.seed, state, ...launch });
    checkBuffers(run, launch);
    if (run.output) checkOutput(run.output, result.output);
    slots += result.slots;
  }
  return slots;
}
