import { describe, expect, test } from 'vitest';
import { instruction } from '../../src/hardware/isa/instruction.ts';
import { MATH, SYNC } from '../../src/hardware/isa/opcodes.ts';
import { ARF, arf, grf, immediate, nullRegister, SCALAR } from '../../src/hardware/isa/operand.ts';
import { dispatch } from '../../src/sim/dispatch.ts';
import { alu, token, wait } from '../hardware/isa/assembly.ts';
import { evaluate, kernelOf, NO_MASK, send, sync } from './kernels.ts';

const run = (instructions, progData, launch) =>
  dispatch(kernelOf(instructions, progData), { global: [8], args: [{ buffer: new Uint8Array(4) }], ...launch });
const move = (to, from, type = 'ud', swsb) => alu('mov', 8, grf(to, type), [grf(from, type)], { swsb });
const set = (reg, value) => alu('mov', 8, grf(reg), [immediate('ud', value)]);
const inverse = (to, from) => alu('math', 8, grf(to, 'f'), [grf(from, 'f')], { func: MATH.inv, swsb: token(3) });
const filler = (count, type) => Array.from({ length: count }, (_, i) => move(50 + i, 40, type));
const dwords = (kind, space) => ({ kind, space, form: 'vector', elementBytes: 4, count: 1 });
const ZEROS = [new Int32Array(8)];

describe('the scoreboard', () => {
  // biome-ignore format: a table
  test.each([
    ['adl', 'reads g20', (ok) => [move(20, 10), move(21, 20, 'ud', wait(ok ? 1 : 0))]],
    ['adl', 'reads g20', (ok) => [move(20, 10), move(30, 10, 'f'), move(21, 20, 'ud', wait(ok ? 2 : 3))]],
    ['dg2', 'reads g20', (ok) => [move(20, 10), move(30, 10, 'f'), move(21, 20, 'ud', wait(ok ? 1 : 2, 'int'))]],
    ['dg2', 'reads g20', (ok) => [move(20, 10), move(21, 20, 'f', wait(1, ok ? 'int' : 'inferred'))]],
    ['dg2', 'reads g20', (ok) => [move(20, 10), ...filler(10, ok ? 'ud' : 'f'), move(21, 20)]],
    ['dg2', 'reads g20', (ok) => [move(20, 10), ...filler(ok ? 10 : 9), move(21, 20)]],
    ['dg2', 'writes g10.*reading', (ok) => [move(20, 10, 'f'), move(10, 11, ok ? 'f' : 'ud')]],
    ['dg2', 'writes g20.*writing', (ok) => [move(20, 10, 'f'), move(20, 11, ok ? 'f' : 'ud')]],
    ['dg2', 'reads g20.*token \\$3', (ok) => [inverse(20, 10), move(21, 20, 'ud', token(3, ok ? 'dst' : 'src'))]],
    ['dg2', 'writes g10.*token \\$3', (ok) => [inverse(20, 10), move(10, 11, 'ud', token(ok ? 3 : 4, 'src'))]],
    ['dg2', 'reads g20', (ok) => [inverse(20, 10), sync(SYNC.allwr, { srcs: [immediate('ud', ok ? 8 : 7)] }), move(21, 20)]],
    ['dg2', 'reads g20', (ok) => [inverse(20, 10), inverse(ok ? 22 : 20, 10), move(21, 20)]],
    ['dg2', 'depends on cr0', (ok) => [alu('mov', 1, arf(ARF.control), [immediate('ud', 0)]), move(20, 10, 'f', wait(ok ? 1 : 0, 'int'))]],
  ])('%# on %s: it %s', (platform, reason, make) => {
    expect(() => run(make(false), { platform })).toThrow(new RegExp(`missing scoreboard wait: it ${reason}`));
    expect(run(make(true), { platform }).threads).toBe(1);
  });

  const flagFirst = (count) => alu('cmp', 8, nullRegister(), [grf(3), immediate('ud', count)], { condition: 'l' });
  const lanes = [
    alu('mov', 8, grf(4, 'uw'), [immediate('uv', 0x76543210)]),
    alu('mov', 8, grf(3), [grf(4, 'uw')], { swsb: wait(1, 'all') }),
    sync(SYNC.nop, { swsb: wait(1, 'all') }),
  ];

  test('a jump outlasts the pipes, but only when it is taken', () => {
    const skip = (count) => [
      ...lanes,
      flagFirst(count),
      move(20, 10),
      instruction('if', 8, { predicate: 'normal', jip: 7, uip: 7 }),
      move(30, 10),
      instruction('endif', 8, { jip: 8 }),
      move(21, 20),
    ];
    expect(run(skip(0)).threads).toBe(1);
    expect(() => run(skip(1))).toThrow('it reads g20');
  });

  test('a response only reaches the lanes that asked for it', () => {
    const program = (readsAt) => [
      ...lanes,
      flagFirst(4),
      instruction('if', 8, { predicate: 'normal', jip: 7, uip: 8 }),
      inverse(20, 10),
      instruction('else', 8, { jip: 8, uip: 8 }),
      move(21, readsAt === 'else' ? 20 : 10),
      instruction('endif', 8, { jip: 9 }),
      move(22, readsAt === 'end' ? 20 : 10),
    ];
    expect(run(program('else')).threads).toBe(1);
    expect(() => run(program('end'))).toThrow('it reads g20');
  });

  test('one unit reads its payloads in order, and two do not', () => {
    const store = send(dwords('store', 'shared'), 8, nullRegister(), grf(20), grf(21), { swsb: token(1) });
    const overwrite = (second) => [
      set(20, 0),
      sync(SYNC.nop, { swsb: wait(1, 'all') }),
      store,
      second,
      move(21, 10, 'ud', token(3, 'src')),
    ];
    const again = { ...store, srcs: [grf(20), grf(22)], swsb: token(3) };
    expect(run(overwrite(again), { totalShared: 4 }).threads).toBe(1);
    expect(() => run(overwrite(inverse(30, 10)), { totalShared: 4 })).toThrow(/writes g21.*reading/);
  });

  test('checks a thread that leaves the path of the one before', () => {
    const program = [
      alu('cmp', 8, nullRegister(), [grf(0, 'ud', 4, SCALAR), immediate('ud', 2)], { condition: 'z' }),
      move(20, 10),
      instruction('if', 8, { predicate: 'normal', jip: 4, uip: 4 }),
      move(21, 20),
      instruction('endif', 8, { jip: 5 }),
    ];
    expect(() => run(program, {}, { global: [32], local: [8] })).toThrow(/reads g20[\s\S]*work-group \(2, 0, 0\)/);
  });
});

test('an error names the instruction, its offset and its thread', () => {
  const program = [
    set(20, 64),
    send(dwords('load', 'shared'), 8, grf(21), grf(20), undefined, { swsb: { ...token(1), distance: 1 } }),
  ];
  expect(() => run(program, { totalShared: 64 })).toThrow(
    /^out of bounds: it reads 4 bytes at offset 64 of shared memory, which has 64 bytes\n {2}at offset 0x\w+: send\(8\) g21UD .*\n {2}in thread 0 of work-group \(0, 0, 0\)$/,
  );
});

describe('global memory', () => {
  /** Loads the dword at `offset`, with or without a carry into the high half of the address. */
  function loadAt(offset, carries, data) {
    const [low, high] = [0, 4].map((at) => grf(2, 'ud', at, SCALAR));
    const body = [
      alu('addc', 1, grf(20), [low, immediate('ud', offset)], { accWrite: true }),
      alu('add', 1, grf(20, 'ud', 4), [
        carries ? arf(ARF.acc, 'ud', 0, SCALAR) : high,
        carries ? high : immediate('ud', 0),
      ]),
      send(dwords('load', 'global'), 1, grf(13), grf(20)),
    ];
    return evaluate(body, ZEROS, { args: [{ buffer: data }] });
  }

  test('a buffer crosses a 4 GiB line, so a dropped carry shows', () => {
    const data = Uint32Array.from({ length: 256 }, (_, i) => i);
    loadAt(1020, true, data);
    expect(data[24]).toBe(255);
    expect(() => loadAt(1020, false, data)).toThrow('out of bounds');
  });

  test('an access must be inside and aligned', () => {
    expect(() => loadAt(1024, true, new Uint8Array(1024))).toThrow(
      'at offset 1024 of argument 0, which has 1024 bytes',
    );
    expect(() => loadAt(2, true, new Uint8Array(1024))).toThrow('not aligned to 4 bytes');
  });
});

describe('barriers', () => {
  const THREAD_INDEX = grf(0, 'ub', 8, SCALAR);
  const barrier = [
    alu('mov', 8, grf(30), [immediate('ud', 0)], NO_MASK),
    alu('mov', 2, grf(30, 'ub', 10), [grf(0, 'ub', 11, SCALAR)], NO_MASK),
    send({ kind: 'barrier' }, 8, nullRegister(), grf(30)),
    sync(SYNC.bar),
  ];
  const twoThreads = { global: [16], local: [16], progData: { totalShared: 8 } };

  test('one that a thread skips cannot complete', () => {
    const body = [
      alu('cmp', 8, nullRegister(), [THREAD_INDEX, immediate('ud', 0)], { condition: 'z' }),
      instruction('if', 8, { predicate: 'normal', jip: 6, uip: 6 }),
      ...barrier,
      instruction('endif', 8, { jip: 7 }),
    ];
    expect(() => evaluate(body, ZEROS, twoThreads)).toThrow(/barrier cannot complete: 1 of 2 threads[\s\S]*sync bar/);
  });

  test('a seed exposes a missing fence, and a missing barrier', () => {
    const fence = send({ kind: 'fence', space: 'shared' }, 1, grf(31), grf(0), undefined, NO_MASK);
    const exchange = (between) => [
      alu('shl', 8, grf(20), [THREAD_INDEX, immediate('ud', 2)]),
      set(21, 7),
      send(dwords('store', 'shared'), 8, nullRegister(), grf(20), grf(21)),
      ...between,
      set(20, 0),
      send(dwords('load', 'shared'), 8, grf(13), grf(20)),
      ...barrier,
    ];
    const isAlwaysRight = (between) =>
      Array.from({ length: 30 }, (_, seed) => evaluate(exchange(between), ZEROS, { ...twoThreads, seed })[0]).every(
        (value) => value === 7,
      );
    expect([[fence, ...barrier], barrier, [fence]].map(isAlwaysRight)).toEqual([true, false, false]);
  });
});

test('a runaway loop stops', () => {
  const loop = [set(20, 0), instruction('while', 8, { jip: 0 })];
  expect(() => run(loop, {}, { maxInstructions: 1000 })).toThrow('runaway loop');
});

describe('a long launch', () => {
  const endless = [set(20, 0), instruction('while', 8, { jip: 0 })];
  const forever = { global: [64], local: [8], maxInstructions: Infinity };

  test('stops at its time limit', () => {
    expect(() => run(endless, {}, { ...forever, timeout: 0.01 })).toThrow(
      /^time limit.* 0 of 8 work-groups\n {2}at offset/,
    );
  });

  test('reports its progress to a function that may launch, and may stop it', () => {
    const reports = [];
    const onProgress = (...report) => {
      run([set(20, 1)]);
      if (reports.push(report) === 2) throw new Error('enough');
    };
    // The loop ends if the other launch disturbs its register.
    const watching = [
      set(20, 7),
      alu('cmp', 8, nullRegister(), [grf(20), immediate('ud', 7)], { condition: 'z', swsb: wait(1) }),
      instruction('while', 8, { predicate: 'normal', jip: 1 }),
    ];
    expect(() => run(watching, {}, { ...forever, onProgress })).toThrow('enough');
    expect(reports).toEqual([
      [0, 8],
      [0, 8],
    ]);
  });
});

test('an unknown encoding stops, even in bytes that ran before', () => {
  const kernel = kernelOf([set(20, 0)]);
  const launch = { global: [8], args: [{ buffer: new Uint8Array(4) }] };
  dispatch(kernel, launch);
  kernel.code[0] = 0x7f;
  expect(() => dispatch(kernel, launch)).toThrow('unknown encoding at offset 0x0: opcode is 0x7f');
});

describe('cycles', () => {
  const load = send(dwords('load', 'shared'), 8, grf(21), grf(20), undefined, { swsb: { ...token(1), distance: 1 } });
  const stalls = (program) => {
    const { cycles, slots } = run([...program, ...filler(60)], { totalShared: 4 }, { global: [16] });
    // Each of the two threads also waits nine cycles before its last message.
    return (cycles - slots) / 2 - 9;
  };

  // biome-ignore format: a table
  test.each([
    ['nothing stalls without a wait', 0, [move(20, 10), move(21, 10)]],
    ['a result takes 10', 9, [move(20, 10), move(21, 20, 'ud', wait(1))]],
    ['other work hides some of that', 5, [move(20, 10), ...filler(4), move(21, 20, 'ud', wait(5))]],
    ['math takes 17', 16, [inverse(20, 10), move(21, 20, 'ud', token(3, 'dst'))]],
    ['shared memory takes 28', 9 + 25, [set(20, 0), load, move(22, 21, 'ud', token(1, 'dst'))]],
    ['a payload is read in 8, and one for each register', 9 + 6, [set(20, 0), load, move(20, 10, 'ud', token(1, 'src'))]],
  ])('%s', (_, expected, program) => {
    expect(stalls(program)).toBe(expected);
  });
});

test('slots count registers', () => {
  const program = [
    alu('mov', 16, grf(20), [immediate('ud', 0)], NO_MASK), // 2
    alu('mov', 16, grf(22, 'uw'), [grf(10, 'uw')], NO_MASK), // 1
    sync(SYNC.nop, { swsb: wait(1, 'all') }), // 1
    send(dwords('load', 'shared'), 16, grf(24), grf(20)), // 1 + 2 + 2, then 1 + 2 for the ending
  ];
  expect(run(program, { totalShared: 4 }, { global: [16] })).toEqual({
    simd: 8,
    threads: 2,
    instructions: 12,
    sends: 4,
    slots: 24,
    cycles: expect.any(Number),
    output: '',
  });
});
