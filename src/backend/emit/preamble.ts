/**
 * Code that only some threads start with. The scoreboard sees it as part of the program, so its loads overlap with the
 * program's own, and a thread that skips it only waits for things that are not running.
 */

import { instruction } from '../../hardware/isa/instruction.ts';
import type { Program } from '../ir/ir.ts';
import { emitProgram } from './emit-program.ts';
import type { Emitted } from './emitter.ts';
import { insertBefore } from './insert-before.ts';

/** A thread can start only at a multiple of 64 bytes. */
const INSTRUCTIONS_PER_ENTRY = 4;

export function prependPreamble(preamble: Program | undefined, main: Emitted[]): Emitted[] {
  const code = preamble ? emitProgram(preamble) : [];
  for (const { instruction: inst } of main) {
    if (inst.jip >= 0) inst.jip += code.length;
    if (inst.uip >= 0) inst.uip += code.length;
  }
  return code.concat(main);
}

/** Pads what comes before `entry`, so that a thread can start there. */
export function alignEntry(code: Emitted[], entry: Emitted): Emitted[] {
  const index = code.indexOf(entry);
  const padding = Array.from({ length: -index & (INSTRUCTIONS_PER_ENTRY - 1) }, () => instruction('nop', 1));
  const padded = insertBefore(code, (at) => (at === index ? padding : undefined));
  for (const emitted of padded.slice(0, index + padding.length)) emitted.instruction.compact = false;
  return padded;
}
