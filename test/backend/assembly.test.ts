// What is selected and emitted, where the simulator would give the same values for worse or unsafe code.

import { describe, expect, test } from 'vitest';
import { assemblyOf, countOf, keep } from './harness.ts';

const opcodeOf = (line) => line.replace(/^\(\S+\) /, '').match(/^\w+/)[0];
const jumpsOf = (lines) => lines.map(opcodeOf).filter((op) => /^(if|else|endif|break|while)$/.test(op));

describe('selection', () => {
  // biome-ignore format: a table
  test.each([
    ['a uniform value is computed once', '%p = ixor.32 %a, %b\n%r = ior.32 %p, %x', /^xor\(1\).*WE_all/, /^xor\(16/],
    ['a negation is a modifier', '%p = fneg.32 %x\n%r = fmul.32 %p, %a', /^mul\(16\) \S+ -g/, /^mov\S+ \S+F /],
    ['a clamp is a modifier', '%p = fmul.32 %x, %a\n%r = fsat.32 %p', /^mul\.sat/, /^mov\.sat/],
    ['a small factor needs no accumulator', '%p = imul.32 %x, 12\n%r = iadd.32 %p, %a', /^mad/, /^mach/],
    ['a large one does', '%r = imul.32 %x, 0x12345', /^mach\(8\)/, /AccWrEnable/],
    ['two additions are one', '%p = iadd.32 %x, %a\n%r = iadd.32 %p, %b', /^add3/, /^add\(16\) \S+D /],
    ['a byte is shifted where it is', '%p = iand.32 %x, 255\n%r = ishl.32 %p, %a', /^shl\(16\) \S+ \S+UB /, /^and\(16/],
    ['a test of bits is one instruction, on signed dwords', '%n = inot.32 %x\n%p = ior.32 %n, %a\n%c = ieq.1 %p, 0\n%r = bcsel.32 %c, %x, 1', /^or\.z\S+ null<1>D ~\S+>D /, /^cmp/],
    ['logic is not fused, for Mesa has no bfn', '%p = ior.32 %x, %a\n%r = iand.32 %p, %b', /^or\(16/, /^bfn/],
    ['a conjunction is a predicated comparison', '%c = ult.1 %x, %a\n%d = ult.1 %b, %x\n%e = iand.1 %c, %d\n%r = bcsel.32 %e, %x, 1', /^\(\+f\S+ cmp/, /^and\(1\) f/],
  ])('%s', (_, text, wanted, unwanted) => {
    const lines = assemblyOf(`${text}\n${keep('%r')}`);
    expect([countOf(lines, wanted) > 0, countOf(lines, unwanted)], lines.join('\n')).toEqual([true, 0]);
  });

  test('a product with another use is not computed twice', () => {
    const lines = assemblyOf(`%p = imul.32 %x, 12\n%r = iadd.32 %p, %a\n${keep('%r')}\n${keep('%p')}`);
    expect([countOf(lines, /^mul/), countOf(lines, /^mad/)]).toEqual([1, 0]);
  });

  test('a uniform vector is stored from one register', () => {
    const lines = assemblyOf('%v = vec.32x3 %a, %b, %a\nstore_shared %v, %a (alignMul=4)');
    expect(countOf(lines, /^send\(1\).*store, shared, block, 3 x d32.* ex_mlen 1 /)).toBe(1);
  });

  test('denormals are switched on only for a kernel with floats', () => {
    const switches = (op) => countOf(assemblyOf(`%r = ${op}.32 %x, %a\n${keep('%r')}`), /^or\(1\) cr0/);
    expect([switches('fadd'), switches('iadd')]).toEqual([1, 0]);
  });
});

describe('control flow', () => {
  const choosing = (then) => `%c = ult.1 %x, 3\nif %c {\n${then}\n}\n%r = phi.32 %p, %x\n${keep('%r')}`;

  test('a short branch is predicated', () => {
    const lines = assemblyOf(choosing('%p = ixor.32 %x, 1'));
    expect([jumpsOf(lines), countOf(lines, /^\(\+f\S+ xor/)]).toEqual([[], 1]);
  });

  test('a uniform condition is compared in every lane, unless there are 32', () => {
    const text = `%c = ult.1 %a, %b\n%r = bcsel.32 %c, %x, 1\n${keep('%r')}`;
    expect([8, 16, 32].map((simd) => countOf(assemblyOf(text, 'dg2', simd), /^mov\(1\) f/))).toEqual([0, 0, 1]);
  });

  test('a branch with a load is not, and the default is set before the load', () => {
    const lines = assemblyOf(choosing('%p = load_shared.32 %x (alignMul=4)').replace('%p, %x\n', '%p, 7\n'));
    expect(
      lines
        .slice(lines.findIndex((line) => opcodeOf(line) === 'if'))
        .map(opcodeOf)
        .join(' '),
    ).toMatch(/^if (sync )*mov else (sync )*send endif/);
  });

  test('a loop that is left at its end has one jump', () => {
    const loop = (rest) => `loop {
      %i = phi.32 %x, %next
      %next = ushr.32 %i, 1
      %done = ult.1 %next, 3
      if %done {
        break
      }
      ${rest}
    }`;
    expect(jumpsOf(assemblyOf(loop('')))).toEqual(['while']);
    expect(jumpsOf(assemblyOf(loop(keep('%next'))))).toEqual(['break', 'while']);
  });
});

describe('errata', () => {
  const platformsWith = (text, pattern) =>
    ['tgl', 'adl', 'dg2', 'mtl', 'arl']
      .filter((platform) => pattern.test(assemblyOf(text, platform).join('\n')))
      .join(' ');
  const under = (condition, body) => `%c = ult.1 ${condition}, 3\nif %c {\n${body}\n}`;
  const uniformStore = 'store_shared %a, %b (alignMul=4)';
  const address = '%address = pack_64_2x32_split.64 %x, %a';
  const atomic = `${address}\n%old = global_atomic.32 %address, %x (atomicOp=iadd)`;
  const sharedFence = 'barrier (memoryScope=4, memoryModes=mem_shared, memorySemantics=2)';

  // biome-ignore format: a table
  test.each([
    ['a uniform store that lanes may skip takes a flag', under('%x', uniformStore), /any16h\) send\(1\)/, 'tgl adl'],
    ['one that all or none skip follows lane 0', under('%a', uniformStore), /store, shared.*{ align1 1N/, 'tgl adl'],
    ['one outside any branch needs neither', uniformStore, /any16h|send.*align1 1N/, ''],
    ['a barrier in a branch is guarded, but its wait cannot be', under('%a', 'barrier (executionScope=4)'), /WE_all.*\ncmp.*\n.*any16h\) send.*barrier.*\nsync bar/, 'tgl adl'],
    ['a used accumulator is cleared', `%r = imul.32 %x, %a\n${keep('%r')}`, /mov\(16\) acc0<1>F.*\n.*EOT/, 'tgl adl'],
    ['an unused one is not', keep('%x'), /acc0/, ''],
    ['an atomic without a result is fenced before the end', atomic, /fence, global/, 'tgl adl dg2 arl'],
    ['so is a volatile store, which passes the L1 cache', `${address}\nstore_global %x, %address (alignMul=4, access=4)`, /fence, global/, 'tgl adl dg2 arl'],
    ['an atomic with a result is only where every write is', `${atomic}\n${keep('%old')}`, /fence, global/, 'tgl adl'],
    ['loads return before a fence of shared memory', `${keep('%x')}\n${sharedFence}`, /sync allwr\S+ null.*\n(.*\n)?.*fence, shared/, 'dg2 mtl arl'],
  ])('%s', (_, text, pattern, platforms) => expect(platformsWith(text, pattern)).toBe(platforms));
});
