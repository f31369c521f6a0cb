import fc from 'fast-check';
import { expect, test } from 'vitest';
import { optimize } from '../../../src/middle/opt/optimize.ts';
import { runPasses } from '../../../src/nir/pass.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { lowerMemory, MEMORY_PASSES } from '../../../src/pipeline/nir-stages.ts';
import { interpret, Memory } from '../../support/interpret.ts';
import { parseValid } from '../../support/nir.ts';
import { memoryProgram, OUTPUT } from './programs.ts';

const HOOKS = { validate: true };

function outputOf(shader, input) {
  const memory = new Memory();
  // The interpreter leaves the pointers in initializers to its caller.
  const addresses = new Map();
  const addressOf = (variable) => {
    if (!addresses.has(variable)) {
      const tag = { mem_shared: 1n, function_temp: 2n }[variable.mode] ?? 0n;
      const address = (tag << 62n) + BigInt(0x1000 * (addresses.size + 1));
      addresses.set(variable, address);
      memory.fill(address, variable.initializer ?? []);
      for (const each of variable.pointers ?? []) {
        memory.write(address + BigInt(each.offset), 64, addressOf(each.variable) + BigInt(each.addend));
      }
    }
    return addresses.get(variable);
  };
  const intrinsics = { load_kernel_input: () => BigInt(input), deref_var: ({ attrs }) => addressOf(attrs.variable) };
  interpret(shader, { memory, intrinsics });
  return new Map([...memory.bytes].filter(([address]) => address >= OUTPUT && address < OUTPUT + 0x10_0000n));
}

function opsOf(shader) {
  const ops = [];
  forEachInstr(shader.entry.body, ({ op }) => ops.push(op));
  return ops;
}

function lowered(text) {
  const shader = parseValid(text);
  optimize(shader.entry, shader, HOOKS, MEMORY_PASSES);
  lowerMemory(shader, HOOKS);
  optimize(shader.entry, shader, HOOKS);
  return shader;
}

const accessesOf = (shader) => opsOf(shader).filter((op) => /global|shared|scratch/.test(op));

test.each([
  ['alone', (shader) => runPasses(shader.entry, shader, MEMORY_PASSES, HOOKS)],
  ['with the optimiser', (shader) => optimize(shader.entry, shader, HOOKS, MEMORY_PASSES)],
])('the memory passes %s keep what random programs compute', (_, prepare) => {
  const choices = fc.array(fc.noBias(fc.nat(9999)), { minLength: 101, maxLength: 101 });
  const property = fc.property(choices, fc.noBias(fc.nat()), (numbers, input) => {
    const shader = memoryProgram(numbers);
    const expected = outputOf(shader, input);
    prepare(shader);
    lowerMemory(shader, HOOKS);
    expect(opsOf(shader).filter((op) => op.includes('deref'))).toEqual([]);
    expect(outputOf(shader, input)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 120), endOnFailure: true });
});

const INPUTS = `
  %out = load_kernel_input.64 0:32
  %x = load_kernel_input.32 0:32 (base=8)
  %wide = u2u64.64 %x`;

test('a union that is written whole and read in parts needs no memory', () => {
  const shader = lowered(`${INPUTS}
    var u function_temp 4 4
    %u = deref_var.64 (variable=u)
    store_deref %u, %x (mode=function_temp, alignMul=4)
    %third = iadd.64 %u, 2
    %byte = load_deref.8 %third (mode=function_temp, alignMul=2)
    store_deref %out, %byte (mode=mem_global, alignMul=1)`);
  expect(accessesOf(shader)).toEqual(['store_global']);
  expect(shader.info.scratchSize).toBe(0);
});

const indexedArray = (bytes) => `${INPUTS}
  var array function_temp ${bytes} 4
  %array = deref_var.64 (variable=array)
  store_deref %array, %x (mode=function_temp, alignMul=4)
  %offset = imul.64 %wide, 4
  %element = iadd.64 %array, %offset
  store_deref %element, 1:32 (mode=function_temp, alignMul=4)
  %value = load_deref.32 %array (mode=function_temp, alignMul=4)
  store_deref %out, %value (mode=mem_global, alignMul=4)`;

test('a small array with a run-time index stays in registers, and a large one goes to scratch', () => {
  expect(lowered(indexedArray(16)).info.scratchSize).toBe(0);
  expect(lowered(indexedArray(400)).info.scratchSize).toBe(400);
});

test('a generic pointer is tested only for the spaces that it can point to', () => {
  const shader = lowered(`var tile mem_shared 64 4 ${INPUTS}
    %tile = deref_var.64 (variable=tile)
    %global = deref_cast.64 %out (mode=mem_global)
    %next = iadd.64 %wide, %tile
    %value = load_deref.32 %next (mode=mem_generic, alignMul=4)
    %test = ieq.1 %x, 0:32
    %either = bcsel.64 %test, %tile, %global
    store_deref %either, %value (mode=mem_generic, alignMul=4)`);
  expect(accessesOf(shader)).toEqual(['load_shared', 'store_shared', 'store_global']);
});

test('only shared variables that are used take room, and too much is refused', () => {
  const using = (bytes) => `var unused mem_shared 4096 4
    var tile mem_shared ${bytes} 4
    %tile = deref_var.64 (variable=tile)
    store_deref %tile, 1:32 (mode=mem_shared, alignMul=4)`;
  expect(lowered(using(100)).info.sharedSize).toBe(100);
  expect(() => lowered(using(70_000))).toThrow('shared memory limit exceeded: 70000 bytes');
});
