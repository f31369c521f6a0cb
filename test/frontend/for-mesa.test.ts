// The traits of SPIR-V that Mesa's tools rely on, each shown by a small library.

import { describe, expect, test } from 'vitest';
import { dispatch } from '../../src/entries/sim.ts';
import { Op } from '../../src/spirv/op.ts';
import { printSpirv } from '../../src/spirv/print-spirv.ts';
import { decodeString } from '../../src/spirv/strings.ts';
import { writeSpirv } from '../../src/spirv/write-spirv.ts';
import { compileFor } from '../support/compile.ts';
import { oracleTest, runTool } from '../support/oracle.ts';
import { compileTree } from './sources.ts';

async function library(source, addressBits = 64, flags = []) {
  const options = { mesaClc: { addressBits }, fp64: true, flags: ['-cl-std=CL2.0', ...flags] };
  return (await compileTree({ 'main.cl': source }, options)).module;
}

const all = ({ instructions }, ...opcodes) => instructions.filter(({ opcode }) => opcodes.includes(opcode));
const definition = ({ instructions }, id) => instructions.find((each) => each.id === id);
const namesIn = (module) =>
  new Map(all(module, Op.Name).map(({ operands }) => [operands[0], decodeString(operands, 1)]));

/** The names of each function's parameters. */
function signatures(module) {
  const names = namesIn(module);
  const found = {};
  let current = [];
  for (const { opcode, id } of module.instructions) {
    if (opcode === Op.Function) found[names.get(id)] = current = [];
    if (opcode === Op.FunctionParameter) current.push(names.get(id));
  }
  return found;
}

/** What kernel `k` writes to its first argument. Its second is 7. */
function run(module, length) {
  const out = new Uint32Array(length);
  dispatch(compileFor(module, 'k', 'adl'), {
    global: [1],
    args: [{ buffer: out }, { bytes: Uint8Array.of(7, 0, 0, 0) }],
  });
  return [...out];
}

test('every parameter keeps its name', async () => {
  const module = await library(`
    struct Pair { int a; long b; };
    static uint inner(uint hidden) { return hidden; }
    inline uint plain(uint3 size, bool is_on, global void *unused) { return inner(size.x) + is_on; }
    struct Pair by_value(struct Pair pair, uint) { return pair; }
    uint clashing(uint entry, uint entry1, uint retval) { if (entry) return entry1; return retval; }
    kernel void variants(global uint *out, uint mode__4) { *out = mode__4; }`);
  expect(signatures(module)).toMatchObject({
    inner: ['hidden'],
    plain: ['size', 'is_on', 'unused'],
    by_value: ['agg_result', 'pair', 'arg2'],
    clashing: ['entry', 'entry1', 'retval'],
    variants: ['out', 'mode__4'],
  });
});

test('each call of an import keeps its constant arguments', async () => {
  const module = await library(`
    uint nir_load_slot(uint offset, uint base);
    __attribute__((overloadable)) uint nir_load_slot(uint2 offset, uint base);
    enum { BASE = 4 };
    uint f(uint x) { return x ? nir_load_slot(x, BASE + 1) : nir_load_slot(x, BASE * 2); }
    uint g(uint2 x) { return nir_load_slot(x, sizeof(long) + 1); }`);
  const calls = all(module, Op.FunctionCall).map(({ operands: [callee, , base] }) => {
    const { opcode, operands } = definition(module, base);
    return [namesIn(module).get(callee), opcode, operands[0]];
  });
  expect(calls.sort()).toEqual([
    ['_Z13nir_load_slotDv2_jj', Op.Constant, 9],
    ['nir_load_slot', Op.Constant, 5],
    ['nir_load_slot', Op.Constant, 8],
  ]);
  expect(printSpirv(module)).toContain('LinkageAttributes "nir_load_slot" Import');
});

test('printf is the standard instruction', async () => {
  const module = await library('void report(uint x) { printf("%u %s\\n", x, "left"); }');
  expect(printSpirv(module)).toMatch(/OpExtInst %\d+ %\d+ printf( %\d+){3}\n/);
  expect(all(module, Op.FunctionCall)).toEqual([]);
});

test('the loads and stores are those of the source', async () => {
  const module = await library(`
    void f(global uint *to, global uint *from, bool is_odd) {
      if (is_odd) *to = from[0] + from[0];
      else *to = from[1];
    }`);
  const globalPointers = all(module, Op.TypePointer).filter(({ operands }) => operands[0] === 5);
  const isGlobal = ({ operands }) => globalPointers.some(({ id }) => id === definition(module, operands[0]).type);
  expect([Op.Load, Op.Store].map((opcode) => all(module, opcode).filter(isGlobal).length)).toEqual([3, 2]);
});

test('a field is addressed by constants, with no conversion that Mesa would have to fold first', async () => {
  const module = await library(`
    struct Inner { uint count[3]; };
    struct Outer { ulong address; struct Inner inner; };
    static uint first(struct Inner inner) { return inner.count[0]; }
    uint f(struct Outer outer) { return first(outer.inner); }`);
  const indices = all(module, Op.InBoundsPtrAccessChain, Op.PtrAccessChain).flatMap(({ operands }) =>
    operands.slice(1),
  );
  expect(new Set(indices.map((id) => definition(module, id).opcode))).toEqual(new Set([Op.Constant]));
});

test('bit-fields need no pragma', async () => {
  const module = await library(`
    kernel void k(global uint *out, uint x) {
      union { struct { uint low : 2, high : 9; } fields; uint word; } both = { .word = 0 };
      both.fields.low = x;
      both.fields.high = x;
      *out = both.word;
    }`);
  expect(run(module, 1)).toEqual([(7 << 2) | 3]);
});

describe('filling memory', () => {
  const writes = (module) => all(module, Op.Store, Op.CopyMemorySized).length;
  const initializing = (fields) => `
    struct S { ${fields} };
    void use(private struct S *);
    void f(uint x) { struct S s = { x, x, x }; use(&s); }`;

  test('padding costs no writes', async () => {
    const padded = await library(initializing('char a; long b; short c;'));
    expect(writes(padded)).toBe(writes(await library(initializing('long a, b, c;'))));
  });

  test('what is not padding is still zeroed', async () => {
    const source = `
      struct Small { uchar a; uint b; };
      union Wide { struct Small small; uint words[4]; };
      kernel void k(global uint *out, uint x) {
        union Wide wide = { .small = { x, x } };
        struct { uint a, b, c; } plain = { x, x, x };
        __builtin_memset((private char *)&plain + 4, 0, 4);
        out[0] = wide.words[1], out[1] = wide.words[2], out[2] = wide.words[3], out[3] = plain.b, out[4] = plain.c;
      }`;
    const module = await library(source, 64, ['-fwrapv-pointer']);
    expect(all(module, Op.CopyMemorySized).length).toBe(2);
    expect(run(module, 5)).toEqual([7, 0, 0, 0, 7]);
  });

  test('a fill of a fixed size needs no loop', async () => {
    const module = await library(`
      kernel void k(global uint *out, uint x) {
        struct { uint words[200]; } big = { .words[1] = x };
        __builtin_memset(out, 0xab, 800);
        out[0] = big.words[x - 6], out[1] = big.words[x + 192];
      }`);
    expect(all(module, Op.Phi, Op.BranchConditional)).toEqual([]);
    expect(run(module, 201)).toEqual([7, 0, ...Array(198).fill(0xabab_abab), 0]);
  });
});

describe('32-bit addresses', () => {
  const source = `
    struct Node { global uint *data; uint count; uint rest[0]; };
    constant uint table[4] = { 1, 2, 3, 4 };
    constant uint *constant third = &table[2];
    uint count_of(global struct Node *node) { return node->count; }
    kernel void k(global uint *out, global uchar *bytes, local uint *tile, int n) {
      event_t copied = async_work_group_copy(tile, out, n, 0);
      wait_group_events(1, &copied);
      __builtin_memset(bytes, n, n);
      __builtin_memmove(bytes, bytes + 1, n);
      out[get_global_id(n)] = (uintptr_t)bytes + (out < (global uint *)n) + *third + vload2(n, out).y;
    }`;

  test('they need no 64-bit integers', async () => {
    const text = printSpirv(await library(source, 32));
    expect(text).toContain('OpMemoryModel Physical32 OpenCL');
    expect(text).not.toMatch(/Int64|OpTypeInt 64|__clc_unsupported/);
  });

  test.each([32, 64])('a pointer takes %i bits of a struct', async (bits) => {
    // SPIR-V has no array of no elements, so the offset of `count` is ours to compute.
    const module = await library(source.slice(0, source.indexOf('kernel')), bits);
    const [chain] = all(module, Op.InBoundsPtrAccessChain);
    const terms = (id) => {
      const { opcode, operands } = definition(module, id);
      if (opcode === Op.Constant) return operands[0];
      const [a, b] = operands.map(terms);
      return opcode === Op.IMul ? a * b : a + b;
    };
    expect(terms(chain.operands[1])).toBe(bits / 8);
  });

  oracleTest('spirv-val', 'the module is valid', async () => {
    const input = writeSpirv(await library(source, 32));
    expect(runTool('spirv-val', ['-'], { input }).stderr).toBe('');
  });
});
