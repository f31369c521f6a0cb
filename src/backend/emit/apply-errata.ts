/** The workarounds that depend on an instruction's neighbours. `Errata` describes each fault. */

import {
  isWhileAfterBranch,
  needsFlushAtEnd,
  needsReadBufferFlush,
  productsAfterBranches,
  readsIndirectly,
  writesAddress,
} from '../../hardware/isa/errata-rules.ts';
import { type Instruction, instruction } from '../../hardware/isa/instruction.ts';
import { grf, immediate, nullRegister, SCALAR } from '../../hardware/isa/operand.ts';
import { waitForPrevious } from '../../hardware/isa/pipes.ts';
import { reusesSecondSource } from '../../hardware/isa/reused-sources.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Emitted } from './emitter.ts';
import { insertBefore } from './insert-before.ts';

/** Fills a pipe's three read buffers from one register, and keeps its value: the condition of a `csel` sets no flag. */
function flushReadBuffers(reg = 0, type: 'w' | 'f' = 'w'): Instruction {
  const srcs = [0, 1, 2].map(() => grf(reg, type, 0, [4, 4, 1]));
  return instruction('csel', 4, { noMask: true, condition: 'z', dst: grf(reg, type), srcs });
}

function rewriteFactor({ srcs: [, { reg }] }: Instruction): Instruction {
  return instruction('mov', 8, { noMask: true, dst: grf(reg, 'ud'), srcs: [grf(reg, 'ud', 0, [8, 8, 1])] });
}

/** An addition whose second source is an immediate makes the integer pipe forget its last one. */
function forgetSecondSource(): Instruction {
  return instruction('add', 1, {
    noMask: true,
    dst: nullRegister('uw'),
    srcs: [grf(0, 'uw', 0, SCALAR), immediate('uw', 0)],
  });
}

/** What must come between instruction `index` and the one before it. */
function fillerBefore(code: Emitted[], index: number, target: Target): Instruction[] | undefined {
  const { errata } = target;
  const at = (i: number): Instruction | undefined => code[i]?.instruction;
  const inst = code[index].instruction;
  if (errata.readBuffersGoStale && needsReadBufferFlush(inst)) return [flushReadBuffers()];
  // Nothing needs `r1` any more.
  if (needsFlushAtEnd(inst, target)) return [flushReadBuffers(1, 'w'), flushReadBuffers(1, 'f')];
  if (errata.whileCannotFollowBranch && isWhileAfterBranch(inst, at(index - 1))) return [instruction('nop', 1)];
  if (errata.productsKeepSecondSource && reusesSecondSource(at, index, target)) return [forgetSecondSource()];
}

export function applyErrata(laidOut: Emitted[], target: Target): Emitted[] {
  const { errata } = target;
  const instructions = laidOut.map((each) => each.instruction);
  const stale = productsAfterBranches(instructions, target);
  const code = insertBefore(laidOut, (index) =>
    stale.has(index) ? [rewriteFactor(instructions[index])] : fillerBefore(laidOut, index, target),
  );
  code.forEach(({ instruction: inst }, i) => {
    const followsIndirect = errata.waitAfterIndirectRead && i > 0 && readsIndirectly(code[i - 1].instruction);
    if (followsIndirect || (errata.waitBeforeAddressWrite && writesAddress(inst))) inst.swsb = waitForPrevious(target);
  });
  if (errata.fetchesPastEnd) code.push({ ...code.at(-1)!, instruction: instruction('nop', 1), hiddenReads: null });
  return code;
}
