import { describe, expect, test } from 'vitest';
import { allocate, canAssign } from '../../src/backend/allocate/allocate.ts';
import { assignFlags } from '../../src/backend/allocate/assign-flags.ts';
import { splitAggregates } from '../../src/backend/allocate/split-aggregates.ts';
import { analyzeLiveness } from '../../src/backend/analyze/analyze-liveness.ts';
import { addInterval, overlaps } from '../../src/backend/analyze/live-range.ts';
import { printProgram } from '../../src/backend/ir/print.ts';
import { optCoalesce } from '../../src/backend/opt/opt-coalesce.ts';
import { optDeadCode } from '../../src/backend/opt/opt-dead-code.ts';
import { optPayloads } from '../../src/backend/opt/opt-payloads.ts';
import { optSinkUpdates } from '../../src/backend/opt/opt-sink-updates.ts';
import { optOrderForPressure } from '../../src/backend/schedule/opt-order-for-pressure.ts';
import { optRematerialize } from '../../src/backend/schedule/opt-rematerialize.ts';
import { optSchedule } from '../../src/backend/schedule/opt-schedule.ts';
import { Dice } from '../support/dice.ts';
import { instsOf, keep, programOf } from './harness.ts';

const nameOf = ({ op, message }) => message?.kind ?? op;

/** The operations from after the load of `%x` to before the end of the thread, or the fence that a write to shared memory needs there. */
function opsOf(program) {
  const insts = instsOf(program);
  const first = insts.findIndex(({ message }) => message?.space === 'shared');
  return insts
    .slice(first + 1, nameOf(insts.at(-4)) === 'fence' ? -4 : -2)
    .map(nameOf)
    .join(' ');
}

const opsAfter = (text, ...passes) => opsOf(programOf(text, [optDeadCode, ...passes]));
const times = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

function expectUnchanged(text, pass) {
  expect(printProgram(programOf(text, [optDeadCode, pass]))).toBe(printProgram(programOf(text, [optDeadCode])));
}

describe('optDeadCode', () => {
  test('removes a chain that nothing needs, loads included', () => {
    expect(opsAfter(`%p = ixor.32 %x, 1\n%q = load_shared.32 %p (alignMul=4)\n${keep('%x')}`)).toBe('store');
  });

  test('keeps an atomic whose result is unused', () => {
    expect(opsAfter('%p = shared_atomic.32 %at, %x (atomicOp=iadd)')).toBe('atomic');
  });
});

describe('optPayloads', () => {
  const pair = (rest = '') => `%p = ixor.32 %x, 1
    %q = ior.32 %x, 2
    %v = vec.32x2 %p, %q
    store_shared %v, %at (alignMul=4)
    ${rest}`;

  test('computes the parts of a payload in place', () => {
    expect(opsAfter(pair())).toBe('xor or mov mov store');
    expect(opsAfter(pair(), optPayloads)).toBe('xor or store');
  });

  test('still copies a value that a later block needs', () => {
    const later = `%c = ult.1 %x, 3\nif %c {\n${keep('%q')}\n}`;
    expect(opsAfter(pair(later), optPayloads)).toBe('xor or mov store cmp branch store');
  });
});

const counting = (tested, rest = '') => `%start = ixor.32 %x, 1
  loop {
    %i = phi.32 %start, %next
    %next = iadd.32 %i, 1
    ${rest}
    %done = ult.1 9, ${tested}
    if %done {
      break
    }
  }`;

describe('optCoalesce', () => {
  test('merges a phi with its sources', () => {
    expect(opsAfter(counting('%next'))).toBe('xor mov add cmp branch mov');
    expect(opsAfter(counting('%next'), optCoalesce)).toBe('xor add cmp branch');
  });

  test('keeps the copy while a lane needs both values', () => {
    expect(opsAfter(counting('%i'), optCoalesce)).toBe('xor add cmp branch mov');
  });
});

describe('optSinkUpdates', () => {
  test('lets the counter be updated in place', () => {
    expect(opsAfter(counting('%i'), optSinkUpdates, optCoalesce)).toBe('xor cmp add branch');
  });

  test('does not pass a use of the new value', () => expectUnchanged(counting('%i', keep('%next')), optSinkUpdates));
});

describe('optOrderForPressure', () => {
  const reorder = (program) => optOrderForPressure(program, analyzeLiveness(program));
  const loadsFirst = (count) => `%s0 = ixor.32 %x, 1
    ${times(count, (i) => `%y${i} = load_shared.32 %at (alignMul=4)`)}
    ${times(count, (i) => `%s${i + 1} = iadd.32 %s${i}, %y${i}`)}
    ${keep(`%s${count}`)}`;

  test('uses each load up before the next, if they do not all fit', () => {
    expect(opsOf(programOf(loadsFirst(40), [optDeadCode, reorder], 'adl', 32))).toMatch(/^xor (load add ){40}store/);
  });

  test('leaves them if they do', () => expectUnchanged(loadsFirst(8), reorder));
});

describe('optRematerialize', () => {
  const repeat = (program) => optRematerialize(program, analyzeLiveness(program));
  const offsets = (count) =>
    `${times(count, (i) => `%p${i} = ixor.32 %x, ${i + 1}`)}\n${times(count, (i) => keep(`%p${i}`))}`;

  test('computes offsets from one vector just before their uses, if they do not fit', () => {
    const program = programOf(offsets(40), [optDeadCode, repeat, optDeadCode], 'adl', 32);
    expect(opsOf(program)).toMatch(/^(xor store ){39}/);
    expect(canAssign(program)).toBe(true);
    expect(canAssign(programOf(offsets(40), [optDeadCode], 'adl', 32))).toBe(false);
  });

  test('keeps them if they do', () => expectUnchanged(offsets(8), repeat));
});

describe('optSchedule', () => {
  const schedule = (program) => optSchedule(program, analyzeLiveness(program), canAssign);
  const loadAfter = (between) => `%p = ixor.32 %x, 1
    ${between}
    %y = load_shared.32 %at (alignMul=4)
    %q = ior.32 %y, %p
    ${keep('%q')}`;
  const scheduled = (text) => opsAfter(text, schedule).replace(' mov', '');

  test('starts a load before the use of an earlier one', () => {
    expect(scheduled(loadAfter(''))).toMatch(/^load .*xor or/);
  });

  test.each([
    ['a store to the same memory', keep('%p'), /store.* load/],
    ['an atomic', '%old = shared_atomic.32 %at, %p (atomicOp=iadd)', /atomic.* load/],
    ['a barrier', `${keep('%p')}\nbarrier (executionScope=4)`, /barrier.* load/],
  ])('does not move a load above %s', (_, between, order) => {
    expect(scheduled(loadAfter(between))).toMatch(order);
  });

  test('hoists no more loads than the registers hold', () => {
    const sums = times(60, (i) => `%y${i} = load_shared.32 %at (alignMul=4)\n%s${i + 1} = iadd.32 %s${i}, %y${i}`);
    const program = programOf(`%s0 = ixor.32 %x, 1\n${sums}\n${keep('%s60')}`, [optDeadCode, schedule], 'adl', 32);
    expect(opsOf(program)).toMatch(/^(load |xor ){7}/);
    expect(allocate(program, false, false)).not.toBeNull();
  });
});

describe('assignFlags', () => {
  const live = (count) =>
    [0, 1]
      .map((round) =>
        times(
          count,
          (i) => `${round ? '' : `%c${i} = ult.1 %x, ${i + 1}`}
      %p${round}_${i} = bcsel.32 %c${i}, %x, ${round}
      ${keep(`%p${round}_${i}`)}`,
        ),
      )
      .join('\n');
  const moves = (count, simd) =>
    opsOf(programOf(live(count), [optDeadCode, assignFlags], 'dg2', simd)).split('mov').length - 1;

  test('saves and restores only the flags that do not fit', () => {
    expect([moves(4, 16), moves(5, 16), moves(2, 32), moves(3, 32)]).toEqual([0, 2, 0, 2]);
  });
});

describe('allocate', () => {
  const live = (count, value = (i) => `ixor.32 %x, ${i + 1}`) =>
    programOf(`${times(count, (i) => `%p${i} = ${value(i)}`)}\n${times(count, (i) => keep(`%p${i}`))}`, [optDeadCode]);

  test('fills the register file before it spills', () => {
    const program = live(61);
    expect(allocate(program, true, false)).toBeGreaterThan(122);
    expect(program.spills).toBe(0);
  });

  test('gives up if it may not spill', () => expect(allocate(live(70), false, false)).toBeNull());

  test('spills little more than the excess', () => {
    const program = live(70);
    allocate(program, true, false);
    expect(program.spills).toBeGreaterThanOrEqual(70 - 63);
    expect(program.spills).toBeLessThan(20);
    expect(program.scratchBytes).toBe(program.spills * 64);
  });

  test('starts a fill ahead of its use where there is room', () => {
    const program = live(70);
    allocate(program, true, false);
    const insts = instsOf(program);
    const fill = insts.findLastIndex(({ message }) => message?.kind === 'load');
    expect(insts.findLastIndex(({ srcs }) => srcs[1]?.reg === insts[fill].dst.reg) - fill).toBeGreaterThan(5);
  });

  test('splits only the results that live long', () => {
    const text = (distance) => `%v = load_shared.32x2 %at (alignMul=4)
      ${times(distance, () => keep('%x'))}
      %p = mov.32 %v (component=1)
      ${keep('%p')}`;
    const splits = (program) => splitAggregates(program, analyzeLiveness(program), 12);
    expect([2, 20].map((distance) => splits(programOf(text(distance), [optDeadCode])))).toEqual([false, true]);
  });
});

describe('analyzeLiveness', () => {
  /** Whether `%p`, which only the else side needs, occupies its register on the then side. */
  function isLiveInThen(condition, platform, perLane = false) {
    const program = programOf(
      `%p = ixor.32 %x, 1
      %c = ult.1 ${condition}, 3
      if %c {
        %q = ior.32 %x, 2
        ${keep('%q')}
      } else {
        ${keep('%p')}
      }`,
      [optDeadCode],
      platform,
    );
    const { ranges } = analyzeLiveness(program, perLane);
    const [p, q] = ['xor', 'or'].map((op) => ranges[instsOf(program).find((inst) => inst.op === op).dst.reg.id]);
    return overlaps(p, q);
  }

  test('a value keeps its register while its lanes wait', () => {
    expect([isLiveInThen('%x', 'dg2'), isLiveInThen('%x', 'dg2', true)]).toEqual([true, false]);
  });

  test('a uniform branch makes it wait only where disabled blocks run', () => {
    expect([isLiveInThen('%a', 'dg2'), isLiveInThen('%a', 'adl')]).toEqual([false, true]);
  });

  test('ranges behave as sets of positions', () => {
    const dice = new Dice(1);
    const randomRange = () => {
      const [range, set] = [[], new Set()];
      for (let count = dice.below(6); count > 0; count--) {
        const start = dice.below(40);
        const end = start + 1 + dice.below(6);
        addInterval(range, start, end);
        for (let at = start; at < end; at++) set.add(at);
      }
      expect(range).toEqual([...Array(50).keys()].filter((at) => set.has(at) !== set.has(at - 1)));
      return { range, set };
    };
    for (let run = 0; run < 300; run++) {
      const [a, b] = [randomRange(), randomRange()];
      expect(overlaps(a.range, b.range)).toBe([...a.set].some((at) => b.set.has(at)));
    }
  });
});
