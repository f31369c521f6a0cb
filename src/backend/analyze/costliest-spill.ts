import type { SourcePosition } from '../../support/errors.ts';
import { timesRun } from '../../support/times-run.ts';
import type { Inst, Program } from '../ir/ir.ts';

/** The program's messages to scratch, each with how often it is taken to run. */
export function scratchMessages(program: Program): Map<Inst, number> {
  const messages = new Map<Inst, number>();
  program.forEachInst((inst, { loopDepth }) => {
    const { message } = inst;
    if (message && 'space' in message && (message.space === 'scratch' || message.space === 'state'))
      messages.set(inst, timesRun(loopDepth));
  });
  return messages;
}

/** The line that pays most for the messages that allocation has added to `earlier`. */
export function costliestSpill(program: Program, earlier: Map<Inst, number>): SourcePosition | null {
  const costs = new Map<string, number>();
  let worst: { position: SourcePosition | null; cost: number } = { position: null, cost: 0 };
  for (const [inst, runs] of scratchMessages(program)) {
    const { position } = inst;
    if (!position || earlier.has(inst)) continue;
    const line = `${position.file}:${position.line}`;
    const cost = (costs.get(line) ?? 0) + runs;
    costs.set(line, cost);
    if (cost > worst.cost) worst = { position, cost };
  }
  return worst.position;
}
