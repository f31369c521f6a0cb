import { describe, expect, test } from 'vitest';
import { analyzeDivergence } from '../../../src/middle/opt/analyze-divergence.ts';
import { inlineFunctions } from '../../../src/middle/opt/inline-functions.ts';
import { optConstantIfs } from '../../../src/middle/opt/opt-constant-ifs.ts';
import { optCse } from '../../../src/middle/opt/opt-cse.ts';
import { optDeadCode } from '../../../src/middle/opt/opt-dead-code.ts';
import { optFlattenIfs } from '../../../src/middle/opt/opt-flatten-ifs.ts';
import { optHoist } from '../../../src/middle/opt/opt-hoist.ts';
import { optAlgebraic } from '../../../src/middle/opt/simplifier.ts';
import { printFunction } from '../../../src/nir/print.ts';
import { forEachInstr } from '../../../src/nir/walk.ts';
import { expectPasses, expectUnchanged, parseValid } from '../../support/nir.ts';

const around = (text) => `%x = load_shared.32 0\n${text}\nstore_shared %r, 0`;

describe('algebra', () => {
  test('a remainder by a power of two becomes a mask', () => {
    expectPasses({ optAlgebraic }, around('%r = umod.32 %x, 16'), around('%r = iand.32 %x, 15'));
  });

  test.each(['%r = irem.32 %x, 16', '%r = fadd.32 %x, 0.0', '%r = fmul.32 %x, 0.0'])('%s is left alone', (text) => {
    expectUnchanged({ optAlgebraic }, around(text));
  });

  test('fast maths drops an addition of zero', () => {
    expectPasses(
      { optAlgebraic },
      around('%r = fadd.32 %x, 0.0 (fastMath)'),
      '%r = load_shared.32 0\nstore_shared %r, 0',
    );
  });

  const counting = (test, use) => `loop {
    %i = phi.32 0, %next
    ${use}
    %next = iadd.32 %i, 4
    %done = ${test}
    if %done {
      break
    }
  }`;
  const masked = '%m = iand.32 %i, 60\nstore_shared %m, 0';

  test("a loop's exit test bounds its counter", () => {
    expectPasses(
      { optAlgebraic },
      counting('ieq.1 %next, 64', masked),
      counting('ieq.1 %next, 64', 'store_shared %i, 0'),
    );
  });

  test.each(['ieq.1 %next, 68', 'uge.1 %i, 64'])('%s lets the counter reach 64', (test) => {
    expectUnchanged({ optAlgebraic }, counting(test, masked));
  });
});

describe('control flow', () => {
  test('a loop that always leaves at once is only its body', () => {
    const before = around('loop {\n%p = phi.32 %x, %n\n%n = iadd.32 %p, 1\nif 1 {\nbreak\n}\n}\n%r = phi.32 %n');
    expectPasses({ optConstantIfs }, before, around('%r = iadd.32 %x, 1'));
  });

  test('a loop that never ends keeps its break', () => {
    expectUnchanged({ optConstantIfs, optDeadCode }, 'loop {\nif 0 {\nbreak\n}\n}');
  });

  const guarded = (text) => around(`%c = ine.1 %x, 0\nif %c {\n%t = ${text}\n}\n%r = phi.32 %t, %x`);

  test('a short branch becomes a select', () => {
    const after = around('%c = ine.1 %x, 0\n%t = iadd.32 %x, 1\n%r = bcsel.32 %c, %t, %x');
    expectPasses({ optFlattenIfs }, guarded('iadd.32 %x, 1'), after);
  });

  test.each(['load_shared.32 %x', 'udiv.32 7, %x'])('%s stays behind its branch', (text) => {
    expectUnchanged({ optFlattenIfs }, guarded(text));
  });

  test('an if with nothing live goes, but a volatile load stays', () => {
    const volatile = '%x = load_shared.32 0 (access=4)';
    expectPasses({ optDeadCode }, `${volatile}\n%c = ine.1 %x, 0\nif %c {\n%y = load_shared.32 4\n}`, volatile);
  });

  test('arithmetic leaves a loop, and a load does not', () => {
    const rest = '%r = load_shared.32 %a\n%c = ine.1 %r, 0\nif %c {\nbreak\n}\n}';
    expectPasses(
      { optHoist },
      around(`loop {\n%a = iadd.32 %x, 4\n${rest}`),
      around(`%a = iadd.32 %x, 4\nloop {\n${rest}`),
    );
  });
});

test('merged values keep only the assumptions that they share', () => {
  const before = around('%a = iadd.32 %x, %x (noSignedWrap)\n%r = iadd.32 %x, %x');
  expectPasses({ optCse }, before, around('%r = iadd.32 %x, %x'));
});

test('a counter is uniform inside a loop that lanes leave at different times, and divergent after it', () => {
  const { entry } = parseValid(`%lane = load_subgroup_invocation.32
    loop {
      %i = phi.32 0, %next
      %next = iadd.32 %i, 1
      %done = uge.1 %i, %lane
      if %done {
        break
      }
    }
    %last = phi.32 %i
    %sum = reduce.32 %last (reductionOp=iadd)`);
  analyzeDivergence(entry);
  const found = [];
  forEachInstr(entry.body, (instr) => found.push(instr.divergent));
  expect(found).toEqual([true, false, false, true, true, false]);
});

describe('inlining', () => {
  test('each call gets its own locals', () => {
    const shader = parseValid(`function put(32) {
      var t function_temp 4 4
      %p = load_param.32
      %t = deref_var.64 (variable=t)
      store_deref %t, %p (mode=function_temp)
    }
    kernel main() {
      call 1 (callee=put)
      call 2 (callee=put)
    }`);
    inlineFunctions(shader);
    expect(printFunction(shader.entry)).toMatch(
      /variable=t\)\nstore_deref %0, 1 .*variable=t\.1\)\nstore_deref %1, 2 /s,
    );
  });

  test('recursion is refused by name', () => {
    const shader = parseValid('function again() {\ncall (callee=again)\n}\nkernel main() {\ncall (callee=again)\n}');
    expect(() => inlineFunctions(shader)).toThrow("not supported: recursion (in 'again')");
  });

  test('a call tree that explodes is refused before it is built', () => {
    const level = (i) => `function f${i}() {\n${`call (callee=f${i - 1})\n`.repeat(200)}}`;
    const leaf = 'function f0() {\nstore_shared 0, 0\n}';
    const shader = parseValid([leaf, level(1), level(2), level(3), 'kernel main() {\ncall (callee=f3)\n}'].join('\n'));
    expect(() => inlineFunctions(shader)).toThrow('size after inlining limit exceeded');
  });
});
