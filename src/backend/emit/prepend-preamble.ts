import { instruction } from '../../hardware/isa/instruction.ts';
import { SYNC } from '../../hardware/isa/opcodes.ts';
import { waitForPrevious } from '../../hardware/isa/pipes.ts';
import type { Program } from '../ir/ir.ts';
import { emitProgram } from './emit-program.ts';
import type { Emitted } from './emitter.ts';
import { insertScoreboard } from './insert-scoreboard.ts';

/** A thread can start only at a multiple of 64 bytes. */
const INSTRUCTIONS_PER_ENTRY = 4;

/** Puts code that only some threads start with in front of `main`, which finds nothing of it still running. */
export function prependPreamble(preamble: Program, main: Emitted[]): Emitted[] {
  const { target } = preamble;
  const code = insertScoreboard(emitProgram(preamble), target, false);
  const add = (...fields: Parameters<typeof instruction>): void => {
    code.push({ ...code[0], instruction: instruction(...fields) });
  };
  add('sync', 1, { noMask: true, func: SYNC.allwr, swsb: waitForPrevious(target) });
  while (code.length % INSTRUCTIONS_PER_ENTRY !== 0) add('nop', 1);
  for (const emitted of code) emitted.instruction.compact = false;
  for (const { instruction: inst } of main) {
    if (inst.jip >= 0) inst.jip += code.length;
    if (inst.uip >= 0) inst.uip += code.length;
  }
  return code.concat(main);
}
