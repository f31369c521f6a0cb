// Runs NIR that is already in the back end's form. Every kernel has two arguments: an input and an output buffer.

import { toMesaKernel } from '../../src/abi/mesa/to-kernel.ts';
import { generateCode } from '../../src/backend/generate-code.ts';
import { selectInstructions } from '../../src/backend/select/select-instructions.ts';
import { dispatch } from '../../src/entries/sim.ts';
import { lowerToLcssa } from '../../src/middle/lower/lower-to-lcssa.ts';
import { analyzeDivergence } from '../../src/middle/opt/analyze-divergence.ts';
import { binaryOf } from '../../src/pipeline/compile-kernel.ts';
import { setupFor } from '../support/compile.ts';
import { parseValid } from '../support/nir.ts';

export const PLATFORMS = ['adl', 'dg2'];
export const WIDTHS = [8, 16, 32];
export const STRESSES = [{}, { spillAll: true }, { alwaysWait: true }, { noSchedule: true }];

function prepare(shader) {
  shader.info.argsSize = 16;
  lowerToLcssa(shader.entry, shader);
  analyzeDivergence(shader.entry);
  return shader;
}

/** NIR as text, which may use the divergent `%lane` and `%x`, and the uniform `%a` and `%b`. */
export function shaderOf(text) {
  return parseValid(`%lane = load_subgroup_invocation.32
    %a = load_uniform.32 0 (base=32)
    %b = load_uniform.32 0 (base=36)
    %at = ishl.32 %lane, 2
    %x = load_shared.32 %at (alignMul=4)
    ${text}`);
}

/** The machine IR of `shaderOf(text)`, after `passes`. */
export function programOf(text, passes = [], platform = 'dg2', simd = 16) {
  const shader = prepare(shaderOf(text));
  const program = selectInstructions(shader, setupFor(shader, platform, simd));
  for (const pass of passes) pass(program);
  return program;
}

export const instsOf = (program) => program.blocks.flatMap(({ insts }) => insts);

export function generate(shader, platform, simd, options = {}) {
  const setup = setupFor(shader, platform, simd);
  const machine = generateCode(prepare(shader), setup, { allowSpills: true, validate: true, ...options });
  const args = [0, 8].map((offset) => ({ offset, size: 8 }));
  return machine && { ...machine, ...toMesaKernel(binaryOf(shader, args, setup, machine)) };
}

export function run(kernel, items, input, outputDwords, seed = 1) {
  const output = new Uint32Array(outputDwords);
  const args = [{ buffer: input }, { buffer: output }];
  dispatch(kernel, { global: [items], local: [items], args, seed, strictBounds: true });
  return output;
}

/** A line for each instruction of `shaderOf(text)`, with single spaces. */
export function assemblyOf(text, platform = 'dg2', simd = 16, options = {}) {
  const listing = generate(shaderOf(text), platform, simd, options).listing();
  return listing.map((line) =>
    line.text
      .replace(/^\s*LABEL\d+:/, '')
      .replace(/\s+/g, ' ')
      .trim(),
  );
}

export const countOf = (lines, pattern) => lines.filter((line) => pattern.test(line)).length;

/** Stores a dword for each lane, so that the value is needed. */
export const keep = (value) => `store_shared ${value}, %at (alignMul=4)`;
