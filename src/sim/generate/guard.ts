/** The JavaScript that finds an instruction's enabled channels, from the thread's active `lanes` and the flags. */

import type { Instruction } from '../../hardware/isa/instruction.ts';
import { lowBits } from '../flags.ts';
import { FLAGS_DWORD } from '../registers.ts';

export const flagsOf = ({ flag }: Instruction): string => `I32[${FLAGS_DWORD + (flag >> 1)}]`;

export const canGuard = ({ predicate }: Instruction): boolean => predicate === 'none' || predicate === 'normal';

/** Leaves the predicate's bits in `q` and the channels in `m`, and runs `body`, or `whenIdle` if there is none. */
export function guarded(
  inst: Instruction,
  allLanesAreActive: boolean,
  body: (isWhole: boolean) => string,
  whenIdle: string,
): string {
  const { opcode, execSize, channelOffset, noMask, predicate, predicateInvert, flag } = inst;
  const isMasked = !noMask && !allLanesAreActive;
  const isPredicated = predicate !== 'none' && opcode !== 'sel';
  const bits = `${predicateInvert ? '~' : ''}(${flagsOf(inst)} >>> ${(flag & 1) * 16}) >> ${channelOffset}`;
  const mask = [lowBits(execSize), isMasked && `lanes >> ${channelOffset}`, isPredicated && 'q']
    .filter(Boolean)
    .join(' & ');
  // A predicate often holds in every lane, as that of a bounds check does.
  const ifAll = isMasked ? '' : `if (m === ${lowBits(execSize)}) { ${body(true)} } else `;
  const rest = isMasked || isPredicated ? `${ifAll}if (m === 0) { ${whenIdle} } else { ${body(false)} }` : body(true);
  return `q = ${predicate === 'none' ? -1 : bits}; m = ${mask};\n${rest}`;
}
