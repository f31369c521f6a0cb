// Intel's code for the same kernels judges the model of the extension below, and the simulator's matrix unit with it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { ABIS } from '../../src/abi/abis.ts';
import { dispatch, readZebin } from '../../src/entries/sim.ts';
import { compileToSpirv } from '../../src/frontend/compile-to-spirv.ts';
import { decode } from '../../src/hardware/isa/decode.ts';
import { validateProgram } from '../../src/hardware/isa/validate.ts';
import { targetFor, withLargeFile } from '../../src/hardware/targets.ts';
import { compileKernel } from '../../src/pipeline/compile-kernel.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { halfToNumber, numberToHalf } from '../../src/support/float16.ts';
import { compileFor } from '../support/compile.ts';
import { Dice } from '../support/dice.ts';
import { igaKnows, reread } from '../support/iga.ts';
import { ocloc } from '../support/ocloc.ts';
import { oracleTest, tempFolder } from '../support/oracle.ts';
import { writeTree } from '../support/write-tree.ts';

const file = fileURLToPath(new URL('matrices.cl', import.meta.url));
const moduleFor = async (lanes) => (await compileToSpirv({ files: [file], flags: [`-DW=${lanes}`] })).module;
const MODULES = { 8: await moduleFor(8), 16: await moduleFor(16) };
const STEPS = 3;

const floatBits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const bfloatToNumber = (bits) => new Float32Array(Uint32Array.of(bits << 16).buffer)[0];
/** For the small integers of these tests, which only a tie or more can round up. */
const numberToBfloat = (value) => (floatBits(value) + 0x7fff + ((floatBits(value) >>> 16) & 1)) >>> 16;
const FLOATS = { f16: [halfToNumber, numberToHalf], bf16: [bfloatToNumber, numberToBfloat] };

/** The elements that are packed into a word of `wordBits`, lowest first. */
function unpack(word, wordBits, type) {
  const bits = Number(type.match(/\d+/));
  return Array.from({ length: wordBits / bits }, (_, i) => {
    const raw = (word >>> (i * bits)) & (2 ** bits - 1);
    if (FLOATS[type]) return FLOATS[type][0](raw);
    return type[0] === 'i' && raw >= 2 ** (bits - 1) ? raw - 2 ** bits : raw;
  });
}

/** All three are by work-item. A row of A goes through the work-items, and each has a column of B and of C. */
function multiply([typeOfA, typeOfB], a, b, c, lanes) {
  const rows = c.length / lanes;
  return Array.from(c, (addend, i) => {
    const [lane, row] = [Math.floor(i / rows), i % rows];
    const rowOfA = [...Array(lanes).keys()].flatMap((each) => unpack(a[each * rows + row], 256 / lanes, typeOfA));
    const columnOfB = [...b.slice(8 * lane, 8 * lane + 8)].flatMap((word) => unpack(word, 32, typeOfB));
    return rowOfA.reduce((sum, value, k) => sum + value * columnOfB[k], addend);
  });
}

/** Floats are small integers, so that no order of summing rounds. */
function randomWords(dice, type, count, wordBits) {
  const word = () => (FLOATS[type] ? FLOATS[type][1](dice.below(31) - 15) : dice.below(2 ** 16));
  const words = Uint16Array.from({ length: (count * wordBits) / 16 }, word);
  return wordBits === 16 ? words : new Int32Array(words.buffer);
}

const tile = (array, index, length) => array.slice(index * length, (index + 1) * length);

function productCase(name, lanes, dice) {
  const [typeOfA, typeOfB, rows, narrow] = name.split('_');
  const [a, b] = [randomWords(dice, typeOfA, rows * lanes, 256 / lanes), randomWords(dice, typeOfB, 8 * lanes, 32)];
  const addends = Array.from({ length: rows * lanes }, () => dice.below(200) - 100);
  const Sums = narrow ? Uint16Array : FLOATS[typeOfA] ? Float32Array : Int32Array;
  const stored = (values) => Sums.from(values, (value) => (narrow ? FLOATS[typeOfA][1](value) : value));
  return [[stored(addends), a, b], stored(multiply([typeOfA, typeOfB], a, b, addends, lanes))];
}

function tilesCase(_, lanes, dice) {
  const size = 8 * lanes;
  const [a, b] = [randomWords(dice, 'f16', 2 * STEPS * size, 256 / lanes), randomWords(dice, 'f16', STEPS * size, 32)];
  const c = Float32Array.from({ length: 2 * size }, () => dice.below(100));
  let sums = [new Float32Array(size), tile(c, 1, size)];
  for (let k = 0; k < STEPS; k++) {
    const negated = tile(b, k, size).map((word) => word ^ 0x80008000);
    sums = sums.map((sum, half) => multiply(['f16', 'f16'], tile(a, 2 * k + half, size), negated, sum, lanes));
  }
  return [[c, a, b, STEPS], Float32Array.from(sums.flat())];
}

function blocksCase(name, lanes, dice) {
  const [[c, a, b], expected] = tilesCase(name, lanes, dice);
  const byRow = (array) =>
    array.map((_, i) => array[i - (i % (8 * lanes)) + 8 * (i % lanes) + (Math.floor(i / lanes) % 8)]);
  return [[byRow(c), byRow(a), byRow(b).map((word) => word ^ 0x80008000), STEPS], byRow(expected)];
}

function mixedCase(_, lanes, dice) {
  const size = 2 * lanes;
  const [a, b] = [randomWords(dice, 'i8', STEPS * size, 256 / lanes), randomWords(dice, 'i8', STEPS * 8 * lanes, 32)];
  const mad = (...operands) => multiply(['i8', 'i8'], ...operands, lanes);
  const total = new Int32Array(size);
  const uniform = total.map((_, i) => (i % 2 ? 259 : STEPS));
  let sum = mad(a, new Int32Array(8 * lanes).fill(0x01020304), total);
  for (let k = 0; k < STEPS; k++) {
    const next = mad(uniform, tile(b, k, 8 * lanes), sum);
    for (let i = 0; i < size; i++) total[i] += sum[i] ^ next[i];
    sum = k & 1 ? mad(tile(a, k, size), b, next) : sum.map((value, i) => (i % 2 ? value : next[i + 1]));
  }
  return [[new Int32Array(size), a, b, STEPS], total.map((value, i) => value + sum[i])];
}

const PRODUCTS = [...readFileSync(file, 'utf8').matchAll(/^PRODUCT\((\w+),.* (\w+)\)$/gm)].map(
  ([, name, suffix]) => name + suffix,
);

describe.each([
  ['dg2', 8],
  ['bmg', 16],
])('%s', (platform, lanes) => {
  const names = [...PRODUCTS.filter((name) => lanes === 16 || !name.endsWith('narrow')), 'tiles', 'blocks', 'mixed'];
  const compile = (name, options) =>
    compileFor(MODULES[lanes], name, platform, { abi: 'zebin', validate: true, ...options });
  function check(kernel) {
    const makeCase = { tiles: tilesCase, blocks: blocksCase, mixed: mixedCase }[kernel.name] ?? productCase;
    const [args, expected] = makeCase(kernel.name, lanes, new Dice(1));
    dispatch(kernel, {
      global: [lanes],
      local: [lanes],
      args: args.map((arg) => (arg.buffer ? { buffer: arg } : { bytes: Int32Array.of(arg) })),
    });
    expect(args[0], kernel.name).toEqual(expected);
  }

  test.each(names)('%s', (name) => check(compile(name)));
  test.each(['tiles', 'blocks', 'mixed', 'u8_i8_1'])('%s with spills', (name) =>
    check(compile(name, { stress: { spillAll: true } })),
  );

  test('a loop of block loads and products copies nothing', () => {
    const lines = compile('blocks')
      .listing()
      .map(({ text }) => text);
    const lastProduct = lines.findLastIndex((line) => line.includes('dpas'));
    const start = lines.findLastIndex((line, i) => i < lastProduct && /^\s*LABEL/.test(line));
    const end = lines.findIndex((line, i) => i > lastProduct && line.includes('while'));
    const moves = lines.slice(start, end).filter((line) => line.includes(`mov(${lanes})`));
    // Wa_22012856258 moves a register to itself.
    expect(moves.map((line) => new Set(line.match(/\bg\d+/g)).size)).toEqual(platform === 'dg2' ? [1] : []);
  });

  test("denormal bfloats are kept where cr0 decides that, as in Intel's code", () => {
    const { text } = compile('bf16_bf16_2')
      .listing()
      .find((line) => line.text.includes('cr0'));
    expect(text).toContain(platform === 'dg2' ? '0x00000480' : '0x40000480');
  });

  function checkIntel(current) {
    // Debian 12's ocloc has the extension, but does not announce it.
    const options = [`-DW=${lanes}`, '-Dcl_intel_subgroup_matrix_multiply_accumulate=1'];
    const kernels = readZebin(ocloc(file, platform, options, { current }), platform);
    for (const name of names) check(kernels[name]);
  }
  if (platform === 'dg2') oracleTest('ocloc', "Intel's code gives the same values", () => checkIntel(false));
  test.skipIf(!igaKnows('bmg'))("so does that of Intel's current compiler (needs test/vgpu/current)", () =>
    checkIntel(true),
  );

  test.skipIf(!igaKnows('bmg'))('and what that compiler makes of our SPIR-V (needs test/vgpu/current)', () => {
    const spirv = join(writeTree(tempFolder(), { 'ours.spv': writeSpirv(MODULES[lanes]) }), 'ours.spv');
    const kernels = readZebin(ocloc(spirv, platform, [], { current: true }), platform);
    for (const name of names) check(kernels[name]);
  });

  (igaKnows(platform) ? oracleTest.bind(null, 'iga64') : test.skip)('so does ours, as iga64 reads it', () => {
    for (const name of names) check(reread(compile(name)));
  });
});

test.each([
  ['fullProductReadsStale', 'i8_i8_8', 'eight rows must be split'],
  ['branchesLeaveFactorStale', 'blocks', 'B must be written again'],
  ['largeFileNeedsFlushAtEnd', 'i8_i8_8', 'with 256 registers a csel must come first'],
])('the validator refuses code for dg2 that was compiled without %s', (erratum, entry, rule) => {
  const target = withLargeFile(targetFor('dg2'));
  const unaware = { ...target, errata: { ...target.errata, [erratum]: false } };
  const { code } = compileKernel(MODULES[8], entry, { target: unaware, abi: ABIS.zebin, largeFile: false }).binary;
  expect(() => validateProgram(decode(code, target).instructions, target)).toThrow(rule);
});

test.each([
  [8, 'mtl', 'zebin', /matrix products on mtl, which has no matrix unit/],
  [8, 'dg2', 'mesa', /matrix products in Mesa's ABI; compile the kernel with abi=zebin/],
  [16, 'dg2', 'zebin', /works on sub-groups of 8, and this overload is for 16/],
  [8, 'bmg', 'zebin', /works on sub-groups of 16, and this overload is for 8/],
])('a product for %i lanes is refused on %s with %s', (lanes, platform, abi, message) => {
  expect(() => compileFor(MODULES[lanes], 'i8_i8_8', platform, { abi })).toThrow(message);
});
