/** The workarounds that depend on an instruction's neighbours. `Errata` describes each fault. */

import { needsReadBufferFlush, readsIndirectly, writesAddress } from '../../hardware/isa/errata-rules.ts';
import { type Instruction, instruction } from '../../hardware/isa/instruction.ts';
import { grf } from '../../hardware/isa/operand.ts';
import { waitForPrevious } from '../../hardware/isa/pipes.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Emitted } from './emitter.ts';
import { insertBefore } from './insert-before.ts';

/** Fills all three read buffers from `r0`, and changes nothing: the condition of a `csel` sets no flag. */
function flushReadBuffers(): Instruction {
  const words = (): ReturnType<typeof grf> => grf(0, 'w', 0, [4, 4, 1]);
  return instruction('csel', 4, { noMask: true, condition: 'z', dst: grf(0, 'w'), srcs: [words(), words(), words()] });
}

export function applyErrata(laidOut: Emitted[], target: Target): Emitted[] {
  const { errata } = target;
  const code = errata.readBuffersGoStale
    ? insertBefore(laidOut, (i) => (needsReadBufferFlush(laidOut[i].instruction) ? [flushReadBuffers()] : undefined))
    : laidOut;
  code.forEach(({ instruction: inst }, i) => {
    const followsIndirect = errata.waitAfterIndirectRead && i > 0 && readsIndirectly(code[i - 1].instruction);
    if (followsIndirect || (errata.waitBeforeAddressWrite && writesAddress(inst))) inst.swsb = waitForPrevious(target);
  });
  if (errata.fetchesPastEnd) code.push({ ...code.at(-1)!, instruction: instruction('nop', 1), hiddenReads: null });
  return code;
}
