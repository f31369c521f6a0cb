/** A sweep picks the values that will live in scratch: those that are idle longest for the least traffic. */

import { timesRun } from '../../support/times-run.ts';
import type { Liveness } from '../analyze/analyze-liveness.ts';
import type { Operand, Program, Reg } from '../ir/ir.ts';

const MAX_WEIGHTED_DEPTH = 4;
const LOOP_WEIGHTS = Array.from({ length: MAX_WEIGHTED_DEPTH + 1 }, (_, depth) => timesRun(depth));
const CONSTANT_WEIGHT = 1 / 8;
/** Spilling a scalar frees little, so they may keep this much of the registers. */
const SCALAR_SHARE = 1 / 16;

export interface Usage {
  /** The positions where it is read or written, last first. */
  readonly positions: number[];
  weight: number;
  writes: number;
  /** The immediate that its only write moves. */
  constant: Operand | null;
}

export function analyzeUsage(program: Program): Usage[] {
  const usage: Usage[] = program.regs.map(() => ({ positions: [], weight: 0, writes: 0, constant: null }));
  let position = 0;
  program.forEachInst(({ op, dst, srcs, saturate }, { loopDepth }) => {
    const weight = LOOP_WEIGHTS[Math.min(loopDepth, MAX_WEIGHTED_DEPTH)];
    for (let i = 0; i <= srcs.length; i++) {
      const { reg } = i < srcs.length ? srcs[i] : dst;
      if (!reg) continue;
      usage[reg.id].positions.push(position + 1);
      usage[reg.id].weight += weight;
    }
    if (dst.reg) {
      const isConstant = op === 'mov' && !saturate && !srcs[0].reg && dst.type === 'ud' && srcs[0].type === 'ud';
      usage[dst.reg.id].constant = usage[dst.reg.id].writes++ === 0 && isConstant ? srcs[0] : null;
    }
    position += 2;
  });
  for (const { positions } of usage) positions.reverse();
  return usage;
}

export function chooseVictims(program: Program, { ranges }: Liveness, usage: Usage[], limitDwords: number): Set<Reg> {
  const { regs } = program;
  // Ends come before starts at the same position.
  const events: number[] = [];
  ranges.forEach((range, id) => {
    for (let i = 0; i < range.length; i++) events.push((range[i] * 2 + (1 - (i % 2))) * regs.length + id);
  });

  const victims = new Set<Reg>();
  const candidates = new Set<Reg>();
  const merit = (reg: Reg, position: number): number => {
    const { positions, weight, constant } = usage[reg.id];
    while (positions.length > 0 && positions.at(-1)! < position) positions.pop();
    const idle = (positions.at(-1) ?? ranges[reg.id].at(-1)!) - position + 1;
    return (reg.sizeDwords * idle) / (constant ? weight * CONSTANT_WEIGHT : weight);
  };
  const pressure = { vector: 0, scalar: 0, block: 0, flag: 0 };
  for (const event of Float64Array.from(events).sort()) {
    const reg = regs[event % regs.length];
    const time = Math.floor(event / regs.length);
    if (victims.has(reg)) continue;
    if (time % 2 === 0) {
      pressure[reg.kind] -= reg.sizeDwords;
      candidates.delete(reg);
      continue;
    }
    pressure[reg.kind] += reg.sizeDwords;
    if (reg.isSimple) candidates.add(reg);
    while (pressure.vector + pressure.scalar + pressure.block > limitDwords) {
      const sparesScalars = pressure.scalar <= limitDwords * SCALAR_SHARE;
      let best: Reg | null = null;
      let bestMerit = -Infinity;
      for (const candidate of candidates) {
        if (sparesScalars && candidate.kind === 'scalar' && !usage[candidate.id].constant) continue;
        const value = merit(candidate, time >> 1);
        if (value > bestMerit) [best, bestMerit] = [candidate, value];
      }
      if (!best) break;
      candidates.delete(best);
      victims.add(best);
      pressure[best.kind] -= best.sizeDwords;
    }
  }
  return victims;
}
