import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { compileToSpirv } from '../../../src/frontend/compile-to-spirv.ts';
import { bitsToFloat, floatToBits } from '../../../src/nir/evaluate.ts';
import { printNir } from '../../../src/nir/print.ts';
import { buildLibrary } from '../../../src/pipeline/build-library.ts';
import { Op } from '../../../src/spirv/op.ts';
import { encodeString } from '../../../src/spirv/strings.ts';
import { deserializeNir } from '../../abi/mesa/nir-blob/deserialize-nir.ts';
import { interpret, Memory } from '../../support/interpret.ts';
import { tempFolder } from '../../support/oracle.ts';

const moduleOf = async (file) =>
  (await compileToSpirv({ files: [file], flags: ['-cl-std=CL2.0'], library: true })).module;
const build = (module) => buildLibrary(module, { prefix: 'gfx12_lib', validate: true });

function moduleOfText(source) {
  const file = join(tempFolder(), 'lib.cl');
  writeFileSync(file, source);
  return moduleOf(file);
}

const { nir, header, functions } = build(await moduleOf(fileURLToPath(new URL('library.cl', import.meta.url))));
const [RESULT, BUFFER] = [(2n << 62n) + 0x40n, 0x7_0000_0000n];

/** Interprets a function as it comes out of the blob. */
function call(name, args, memory = new Memory(), blob = nir) {
  const shader = deserializeNir(blob);
  shader.entry = shader.functions.get(name);
  return interpret(shader, { memory, intrinsics: { load_param: ({ attrs }) => args[attrs.paramIdx ?? 0] } });
}

const resultOf = (name, args, memory, bitSize = 32) => call(name, [RESULT, ...args], memory).read(RESULT, bitSize);
const wordsAt = (memory, address, count) =>
  Array.from({ length: count }, (_, i) => memory.read(address + 4n * BigInt(i), 32));

function memoryWith(bytes) {
  const memory = new Memory();
  memory.fill(BUFFER, bytes);
  return memory;
}

test('every exported function is there, and no other', () => {
  const names = 'round_up scale is_odd answer nothing span_end emit nth_prime mode_of swap wave'.split(' ');
  expect(functions.map(({ name }) => name)).toEqual(names);
  expect([...deserializeNir(nir).functions.keys()]).toEqual(names);
  expect(functions[1]).toEqual({
    name: 'scale',
    params: [
      { bitSize: 32, components: 3 },
      { bitSize: 32, components: 1 },
    ],
    result: { bitSize: 32, components: 3 },
  });
});

test('a result goes through the pointer in parameter 0', () => {
  const float = (value) => BigInt(floatToBits(value, 32));
  expect(resultOf('round_up', [11n, 5n])).toBe(15n);
  expect([2n, 3n].map((n) => resultOf('is_odd', [n]) !== 0n)).toEqual([false, true]);
  expect(wordsAt(call('scale', [RESULT, [1, 2, 3].map(float), float(0.5)]), RESULT, 3)).toEqual(
    [0.5, 1, 1.5].map(float),
  );
  expect(bitsToFloat(resultOf('wave', [float(1e6)]), 32)).toBeCloseTo(Math.sin(1e6), 6);
});

test('packed structs, local structs, tables and generic pointers give the right values', () => {
  const spans = memoryWith([...new Array(13).fill(0), 1, 3, 0, 0, 0, 16, 0, 0, 0, 1, 0, 0, 0]);
  expect([0n, 1n].map((i) => resultOf('span_end', [BUFFER, i], spans, 64))).toEqual([0n, 0x1_0000_001cn]);
  const commands = call('emit', [BUFFER, 2n, 0x1_ffff_ffffn, 1n]);
  expect(wordsAt(commands, BUFFER, 6)).toEqual([0x7a000100n, 0xffffffffn, 1n, 0x7a000101n, 0n, 2n]);
  expect([0n, 4n, 15n].map((n) => resultOf('nth_prime', [n]))).toEqual([2n, 11n, 19n]);
  expect(resultOf('mode_of', [BUFFER, 5n], memoryWith(new Uint8Array(Uint32Array.of(1, 6, 3, 2, 10).buffer)))).toBe(2n);
  expect(call('swap', [RESULT, BUFFER], memoryWith([7, 0, 0, 0])).read(RESULT, 32)).toBe(7n);
});

test("a store of a 3-vector leaves the fourth element's memory alone", async () => {
  const library = build(await moduleOfText('void copy(global uint3 *to, global uint3 *from) { *to = *from; }'));
  const memory = memoryWith(new Uint8Array(Uint32Array.of(9, 9, 9, 9, 1, 2, 3, 4).buffer));
  expect(wordsAt(call('copy', [BUFFER, BUFFER + 16n], memory, library.nir), BUFFER, 4)).toEqual([1n, 2n, 3n, 9n]);
});

// Mesa's Vulkan driver asserts the number of memory accesses in the shaders that it builds from its library.
test('the accesses of two branches stay apart', async () => {
  const source =
    'void put(global uint *to, global uint *from, bool first) { if (first) *to = from[0] + 1; else *to = from[3] * 5; }';
  const text = printNir(deserializeNir(build(await moduleOfText(source)).nir));
  expect(text.match(/\w+_global/g)).toEqual(['load_global', 'store_global', 'load_global', 'store_global']);
});

test('a struct that is filled in a loop, copied and passed by value needs no memory', async () => {
  const library = build(
    await moduleOfText(`typedef struct { uint words[40]; uchar count; } packet;
      static uint last(packet p) { return p.words[p.count - 1]; }
      uint fill(uchar count) {
        packet p = {.count = count}, copy;
        for (int i = 0; i < count; i++) p.words[i] = i * i;
        copy = p;
        return last(copy);
      }`),
  );
  expect(printNir(deserializeNir(library.nir))).not.toMatch(/^ *var /m);
  expect(call('fill', [RESULT, 31n], new Memory(), library.nir).read(RESULT, 32)).toBe(900n);
});

test('local structs, small arrays and small tables need no memory', () => {
  expect(printNir(deserializeNir(nir))).not.toMatch(/^ *var |scratch|call /m);
});

test('no deref is generic', () => {
  expect(new Set(printNir(deserializeNir(nir)).match(/mode=\w+/g))).toEqual(new Set(['mode=function_temp']));
});

test('a large table stays a variable, with its values', async () => {
  const values = Array.from({ length: 400 }, (_, i) => i * i);
  const library = build(
    await moduleOfText(`constant uint squares[] = {${values}};\nuint square(uint n) { return squares[n]; }`),
  );
  expect(deserializeNir(library.nir).variables).toMatchObject([{ name: 'squares', mode: 'mem_constant' }]);
  expect(call('square', [RESULT, 399n], new Memory(), library.nir).read(RESULT, 32)).toBe(399n * 399n);
});

test("the header has Mesa's wrappers, then the blob", () => {
  expect(header).toMatch(
    /^#include "compiler\/nir\/nir_builder.h"\n\nstatic inline nir_def \*\nround_up\(nir_builder \*b, nir_def \*arg1, nir_def \*arg2\)\n/,
  );
  expect(header).toContain(
    'static inline void\nswap(nir_builder *b, nir_def *arg0, nir_def *arg1)\n{\n   assert(arg0->bit_size == 64);',
  );
  // A float3 comes back in a uvec3, the type of the blob's store.
  expect(header).toMatch(/^scale\(.*?glsl_vector_type\(0, 3\);[^}]*return nir_load_deref\(b, deref\);/ms);
  expect(header).toContain('return nir_ine_imm(b, nir_load_deref(b, deref), 0);');
  const [, bytes] = header.split('static const uint8_t gfx12_lib_nir[] = {');
  expect(Uint8Array.from(bytes.match(/0x\w\w/g), Number)).toEqual(nir);
});

test.each([
  ['static int hidden(void) { return 1; }', 'a library needs a function that is not static'],
  ['int elsewhere(int);\nint f(int x) { return elsewhere(x); }', /lib.cl:2:.*elsewhere/],
  ['void f(int x) {\nprintf("%d", x); }', /lib.cl:2:.*printf/],
])('a library is refused: %s', async (source, message) => {
  const module = await moduleOfText(source);
  expect(() => build(module)).toThrow(message);
});

test('a name from SPIR-V cannot break out of the header', async () => {
  const module = await moduleOfText('int f(void) { return 1; }');
  const { operands } = module.instructions.find(({ opcode }) => opcode === Op.Decorate);
  operands.splice(2, 1, ...encodeString('f"); system("'));
  expect(() => build(module)).toThrow('is not a C identifier');
});
