import type { Instruction } from '../../hardware/isa/instruction.ts';
import type { Emitted } from './emitter.ts';

/**
 * The code with `extra(index)` in front of each instruction. A jump lands on what was put in front of its target,
 * except that a `while` is always named itself: that is how the hardware knows the end of a loop.
 */
export function insertBefore(code: Emitted[], extra: (index: number) => Instruction[] | undefined): Emitted[] {
  const result: Emitted[] = [];
  const landings = code.map((emitted, index) => {
    const start = result.length;
    for (const instruction of extra(index) ?? [])
      result.push({ ...emitted, instruction, hiddenReads: null, reloc: -1 });
    result.push(emitted);
    return emitted.instruction.opcode === 'while' ? result.length - 1 : start;
  });
  for (const { instruction: inst } of code) {
    if (inst.jip >= 0) inst.jip = landings[inst.jip];
    if (inst.uip >= 0) inst.uip = landings[inst.uip];
  }
  return result;
}
