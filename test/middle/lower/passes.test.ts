import { describe, expect, test } from 'vitest';
import { PUSH } from '../../../src/abi/mesa/push-layout.ts';
import { lowerMemoryAccesses } from '../../../src/backend/lower/lower-memory-accesses.ts';
import { optHardwareForms } from '../../../src/backend/lower/opt-hardware-forms.ts';
import { targetFor } from '../../../src/hardware/targets.ts';
import { optAddresses } from '../../../src/middle/opt/opt-addresses.ts';
import { optDeadCode } from '../../../src/middle/opt/opt-dead-code.ts';
import { optAlgebraic } from '../../../src/middle/opt/simplifier.ts';
import { printFunction } from '../../../src/nir/print.ts';
import { lowerForTarget } from '../../../src/pipeline/nir-stages.ts';
import { setupFor } from '../../support/compile.ts';
import { interpret } from '../../support/interpret.ts';
import { afterPasses, expectPasses, expectUnchanged, parseValid } from '../../support/nir.ts';
import { SHARED } from '../../support/random-nir.ts';

describe('work-item ids', () => {
  const SIZES = [
    [1, 1, 1],
    [64, 1, 1],
    [16, 2, 1],
    [4, 4, 4],
    [8, 3, 2],
    [3, 5, 7],
    [48, 2, 2],
    [1, 32, 3],
    [2, 1, 40],
  ];
  const GROUP = [0xfffffffen, 3n, 0n];
  const OFFSET = [0xffffffffn, 0n, 9n];

  test.each(SIZES)('are right in a %i × %i × %i group, fixed or not, at each width', (...size) => {
    const push = new DataView(new ArrayBuffer(PUSH.args));
    for (const axis of [0, 1, 2]) {
      push.setUint16(PUSH.localSize + 2 * axis, size[axis], true);
      push.setUint32(PUSH.globalOffset + 4 * axis, Number(OFFSET[axis]), true);
    }
    for (const [simd, isFixed] of [
      [8, true],
      [16, true],
      [32, true],
      [16, false],
    ]) {
      const shader = parseValid('%id = load_global_invocation_id.64x3\nstore_shared %id, 0 (alignMul=8)');
      if (isFixed) shader.info.workgroupSize = size;
      lowerForTarget(shader, setupFor(shader, 'adl', simd), { validate: true });
      for (let index = 0; index < size[0] * size[1] * size[2]; index++) {
        const intrinsics = {
          load_uniform: ({ attrs }) => BigInt(push.getUint32(attrs.base, true)),
          load_workgroup_id: () => GROUP,
          load_subgroup_id: () => BigInt(Math.floor(index / simd)),
          load_subgroup_invocation: () => BigInt(index % simd),
        };
        const memory = interpret(shader, { intrinsics });
        const local = [index % size[0], Math.floor(index / size[0]) % size[1], Math.floor(index / size[0] / size[1])];
        expect(local.map((_, axis) => memory.read(SHARED + BigInt(8 * axis), 64))).toEqual(
          local.map((id, axis) => GROUP[axis] * BigInt(size[axis]) + OFFSET[axis] + BigInt(id)),
        );
      }
    }
  });
});

describe('messages', () => {
  const reshape = (fn, shader) => lowerMemoryAccesses(fn, shader, targetFor('adl'));
  const messages = (text) => printFunction(afterPasses({ reshape }, text).entry).match(/(load|store)_\w+(\.\w+)?/g);

  test('aligned neighbours share one', () => {
    const text = '%a = load_shared.32 4 (alignMul=4)\n%b = load_shared.64 8 (alignMul=8)\n%c = load_shared.8 0';
    expect(messages(text)).toEqual(['load_shared.32x4']);
  });

  test.each(['store_shared 1, 4 (alignMul=4)', 'barrier', '%v = load_global.32 0:64 (access=4)'])(
    'a load does not pass %s',
    (between) => {
      const text = `%a = load_shared.32 0 (alignMul=4)\n${between}\n%b = load_shared.32 4 (alignMul=4)`;
      expect(messages(text).filter((name) => name.startsWith('load_shared'))).toHaveLength(2);
    },
  );

  test('a load does not pass a store that has moved down to its neighbour', () => {
    const text = `store_shared 1, 4 (alignMul=4)
      %a = load_shared.32 8 (alignMul=4)
      store_shared 2, 8 (alignMul=4)
      %b = load_shared.32 4 (alignMul=4)`;
    expect(messages(text)).toEqual(['load_shared.32', 'store_shared', 'load_shared.32']);
  });

  test('no private access straddles a dword', () => {
    expect(messages('%a = load_scratch.32 2 (alignMul=2)')).toEqual(['load_scratch.16', 'load_scratch.16']);
  });
});

describe('addresses', () => {
  const indexed = (flags) => `%lane = load_scratch.32 0
    %index = iadd.32 %lane, 1 ${flags}
    %wide = i2i64.64 %index
    store_global 0, %wide`;

  test('a constant leaves an index that cannot overflow', () => {
    const after = '%lane = load_scratch.32 0\n%wide = i2i64.64 %lane\n%at = iadd.64 %wide, 1\nstore_global 0, %at';
    expectPasses({ optAddresses, optDeadCode }, indexed('(noSignedWrap)'), after);
  });

  test.each(['', '(noUnsignedWrap)'])('it stays in one that can %s', (flags) => {
    expectUnchanged({ optAddresses, optDeadCode }, indexed(flags));
  });

  const inRow = (mask, constant, flags) => `%any = load_scratch.32 0
    %row = load_scratch.32 4
    %column = iand.32 %any, ${mask}
    %next = iadd.32 %column, ${constant} ${flags}
    %index = iadd.32 %next, %row (noSignedWrap)
    %wide = i2i64.64 %index
    store_global 0, %wide`;

  test('a constant leaves the sum of a row and a column', () => {
    const after = afterPasses({ optAddresses, optDeadCode }, inRow(0x7fffffff, 2, '(noSignedWrap)'));
    expect(printFunction(after.entry)).toMatch(/iadd.64 %\w+, 2\b/);
  });

  test.each([
    ['a column that may be negative', -2, 2, '(noSignedWrap)'],
    ['a negative constant', 0x7fffffff, -2, '(noSignedWrap)'],
    ['a column that may wrap', 0x7fffffff, 2, ''],
  ])('it stays with %s', (_, mask, constant, flags) => {
    expectUnchanged({ optAddresses, optDeadCode }, inRow(mask, constant, flags));
  });

  test.each([
    [1, '(noSignedWrap)', '(noSignedWrap)', '3 (noSignedWrap)'],
    [1, '', '(noSignedWrap)', '3'],
    [1, '(noSignedWrap)', '', '3'],
    [0x7fffffff, '(noSignedWrap)', '(noSignedWrap)', '0x80000001'],
    [-1, '(noUnsignedWrap)', '(noUnsignedWrap)', '1'],
  ])('adding %i %s and then 2 %s is adding %s', (first, firstFlags, secondFlags, sum) => {
    const around = (text) => `%x = load_scratch.32 0\n${text}\nstore_scratch %z, 0`;
    const steps = `%y = iadd.32 %x, ${first} ${firstFlags}\n%z = iadd.32 %y, 2 ${secondFlags}`;
    expectPasses({ optAlgebraic, optDeadCode }, around(steps), around(`%z = iadd.32 %x, ${sum}`));
  });
});

test('a multiply and an add fuse only where both allow it', () => {
  const sum = (flags) =>
    `%x = load_shared.32 0\n%p = fmul.32 %x, %x ${flags}\n%r = fadd.32 %p, 1.0 (contract)\nstore_shared %r, 0`;
  const fused = '%x = load_shared.32 0\n%r = ffma.32 %x, %x, 1.0\nstore_shared %r, 0';
  expectPasses({ optHardwareForms, optDeadCode }, sum('(contract)'), fused);
  expectUnchanged({ optHardwareForms, optDeadCode }, sum(''));
});
