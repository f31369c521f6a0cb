// The checker must accept what the allocator makes, and refuse each way of getting it wrong.

import { expect, test } from 'vitest';
import { allocate } from '../../src/backend/allocate/allocate.ts';
import { assignFlags } from '../../src/backend/allocate/assign-flags.ts';
import { checkAllocation } from '../../src/backend/check/check-allocation.ts';
import { recordOperands } from '../../src/backend/check/original.ts';
import { imm } from '../../src/backend/ir/ir.ts';
import { optCoalesce } from '../../src/backend/opt/opt-coalesce.ts';
import { optDeadCode } from '../../src/backend/opt/opt-dead-code.ts';
import { instsOf, keep, PLATFORMS, programOf } from './harness.ts';

function allocated(text, { platform = 'dg2', simd = 16, spillAll = false } = {}) {
  const program = programOf(text, [optDeadCode, optCoalesce], platform, simd);
  const original = recordOperands(program);
  assignFlags(program);
  allocate(program, true, spillAll);
  const check = () => checkAllocation(program, original);
  check();
  const insts = instsOf(program);
  const find = (op) => insts.find((inst) => inst.op === op);
  return { program, check, find, added: insts.filter((inst) => !original.operands.has(inst)) };
}

const WRONG = /wrong register allocation/;
const TWO_LIVE = `%p = ixor.32 %x, 1
  %q = ior.32 %x, 2
  %r = imin.32 %p, %q
  ${keep('%r')}`;

test('two live values in one register', () => {
  const { check, find } = allocated(TWO_LIVE);
  find('or').dst.reg.address = find('xor').dst.reg.address;
  expect(check).toThrow(/`v\d+@\d+:d = sel.l .*` does not find v\d+ in channel 0/);
});

test('a result may replace its source only lane for lane', () => {
  const { check, find } = allocated(`%p = ixor.32 %x, 1\n${keep('%p')}`);
  const { dst, srcs } = find('xor');
  dst.reg.address = srcs[0].reg.address;
  check();
  dst.reg.address += 32;
  expect(check).toThrow('in channel 8');
});

test('a response cannot replace its own address', () => {
  const { check, find } = allocated(
    `%p = ixor.32 %x, 4\n%q = load_shared.32 %p (alignMul=4)\n%r = ior.32 %q, 1\n${keep('%r')}`,
  );
  find('or').srcs[0].reg.address = find('xor').dst.reg.address;
  expect(check).toThrow(WRONG);
});

test('a value that the next round of a loop needs', () => {
  const { check, find } = allocated(`%p = ixor.32 %x, 1
    loop {
      %q = imin.32 %p, 7
      %r = ior.32 %q, 2
      ${keep('%r')}
      %y = load_shared.32 0 (alignMul=4)
      %done = ieq.1 %y, 0
      if %done {
        break
      }
    }`);
  find('or').dst.reg.address = find('xor').dst.reg.address;
  expect(check).toThrow(WRONG);
});

/** The else side needs `%p`, which is dead on the then side, where `%q` is written. */
const branchOn = (condition, written) => `%p = ixor.32 %x, 1
  %c = ult.1 ${condition}, 3
  if %c {
    %q = ior.32 ${written}, 2
    %r = imin.32 %q, %x
    ${keep('%r')}
  } else {
    ${keep('%p')}
  }`;

test.each([
  ['a scalar, while lanes wait', 'dg2', '%x', '%a', 0, true],
  ['other lanes, while lanes wait', 'dg2', '%x', '%x', 32, true],
  ['the same lanes, which are disabled', 'dg2', '%x', '%x', 0, false],
  ['a scalar, on a path that the thread does not take', 'dg2', '%b', '%a', 0, false],
])('a waiting value under a write by %s', (_, platform, condition, written, offset, isLost) => {
  const { check, find, program } = allocated(branchOn(condition, written), { platform });
  const spare = 100 * 32;
  expect(program.regs.every(({ address }) => address < spare || address > spare + 128)).toBe(true);
  find('xor').dst.reg.address = spare;
  find('or').dst.reg.address = spare + offset;
  if (isLost) expect(check).toThrow(WRONG);
  else check();
});

test.each([
  ['adl', true],
  ['dg2', false],
])('an unmasked write in a block that no lane enters, on %s', (platform, isLost) => {
  const { check, find } = allocated(`%outer = ult.1 %x, 9\nif %outer {\n${branchOn('%b', '%a')}\n}`, { platform });
  find('xor').dst.reg.address = find('or').dst.reg.address = 100 * 32;
  if (isLost) expect(check).toThrow(WRONG);
  else check();
});

test('a waiting value under the unmasked writes of a reduction', () => {
  const { check, program } = allocated(
    `%p = ixor.32 %x, 1
    %c = ult.1 %x, 3
    if %c {
      %sum = reduce.32 %x (reductionOp=iadd)
      ${keep('%sum')}
    } else {
      ${keep('%p')}
    }`,
  );
  const { dst } = instsOf(program).find(({ op }) => op === 'xor');
  const buffer = program.regs.find(({ kind, pinned }) => kind === 'vector' && pinned);
  dst.reg.address = buffer.address = 60 * 32;
  expect(check).toThrow(WRONG);
});

const MANY_FLAGS = [1, 2, 3, 4, 5]
  .map((i) => `%c${i} = ult.1 %x, ${i}\n%p${i} = bcsel.32 %c${i}, %lane, ${i}\n${keep(`%p${i}`)}`)
  .concat([1, 2, 3, 4, 5].map((i) => `%q${i} = bcsel.32 %c${i}, %x, ${i}\n${keep(`%q${i}`)}`))
  .join('\n');

test('a wrong flag, and a flag that is not restored', () => {
  const swapped = allocated(MANY_FLAGS);
  const [first, second] = instsOf(swapped.program).filter(({ flagOut }) => flagOut);
  second.flagOut = first.flagOut;
  expect(swapped.check).toThrow(/does not find f\d+/);

  const { program, check, added } = allocated(MANY_FLAGS);
  const restore = added.find(({ dst }) => dst.reg.kind === 'flag');
  for (const block of program.blocks) block.insts = block.insts.filter((inst) => inst !== restore);
  expect(check).toThrow(/does not find f\d+/);
});

test.each(PLATFORMS)('any spill or fill that goes missing on %s', (platform) => {
  const { program, check, added } = allocated(TWO_LIVE, { platform, spillAll: true });
  const { insts } = program.blocks[1];
  const transfers = added.filter(({ op }) => op === 'send');
  expect(transfers.length).toBeGreaterThan(8);
  for (const transfer of transfers.filter((inst) => insts.includes(inst))) {
    program.blocks[1].insts = insts.filter((inst) => inst !== transfer);
    expect(check).toThrow(WRONG);
  }
});

test.each(PLATFORMS)('two live values in one slot on %s', (platform) => {
  const { check, added } = allocated(TWO_LIVE, { platform, spillAll: true });
  for (const { op, srcs, dst } of added)
    if (op !== 'send' && !dst.reg.pinned && !srcs.at(-1).reg) srcs.splice(-1, 1, imm(0));
  expect(check).toThrow(WRONG);
});

test("a slot that still holds a phi's earlier value", () => {
  const { program, check, added } = allocated(
    `loop {
      %i = phi.32 %x, %next
      %done = ult.1 %i, 3
      if %done {
        break
      }
      %next = ushr.32 %i, 1
    }`,
    { spillAll: true },
  );
  const store = added.findLast(({ message }) => message?.kind === 'store');
  expect(program.blocks.find(({ insts }) => insts.includes(store)).loopDepth).toBe(1);
  for (const block of program.blocks) block.insts = block.insts.filter((inst) => inst !== store);
  expect(check).toThrow(WRONG);
});
