// Runs NIR that is already in the back end's form. Every kernel has two arguments: an input and an output buffer.
import { generateCode } from '../../src/backend/generate-code.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { lowerToLcssa } from '../../src/lower/lower-to-lcssa.ts';
import { analyzeDivergence } from '../../src/opt/analyze-divergence.ts';
import { targetFor } from '../../src/target/targets.ts';

export const PLATFORMS = ['adl', 'dg2'];
export const WIDTHS = [8, 16, 32];

export function generate(shader, platform, simd, options = {}) {
  shader.info.argsSize = 16;
  lowerToLcssa(shader.entry, shader);
  analyzeDivergence(shader.entry);
  const machine = generateCode(shader, targetFor(platform), { simd, allowSpills: true, validate: true, ...options });
  const args = [0, 8].map((offset) => ({ offset, size: 8 }));
  return machine && { ...machine, platform, argsSize: 16, args };
}

export function run(kernel, items, input, outputDwords, seed = 1) {
  const output = new Uint32Array(outputDwords);
  const args = [{ buffer: input }, { buffer: output }];
  dispatch(kernel, { global: [items], local: [items], args, seed, strictBounds: true });
  return output;
}

export const assemblyOf = (kernel) =>
  kernel
    .listing()
    .map(({ text }) => text)
    .join('\n');
