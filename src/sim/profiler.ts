/** Books the cost of a launch to its instructions, and to the lines that they come from. */

import type { LineTable } from '../kernel/debug-info.ts';
import type { Step, Thread } from './thread.ts';

/** Sums over a launch. docs/simulator.md defines each. */
export interface Cost {
  instructions: number;
  slots: number;
  stalls: number;
  cycles: number;
  globalAccesses: number;
  cacheLines: number;
  sharedAccesses: number;
  bankConflicts: number;
}

export interface LineProfile extends Cost {
  file: string;
  line: number;
}

export interface InstructionProfile extends LineProfile {
  offset: number;
}

export interface Profile {
  /** The lines that have code, by file and then by line. */
  lines: LineProfile[];
  /** In the order of the code. */
  instructions: InstructionProfile[];
}

const NO_COST: Readonly<Cost> = {
  instructions: 0,
  slots: 0,
  stalls: 0,
  cycles: 0,
  globalAccesses: 0,
  cacheLines: 0,
  sharedAccesses: 0,
  bankConflicts: 0,
};

const CACHE_LINE_BYTES = 64;
const BANKS = 16;
const BANK_BYTES = 4;

/** The numbers of the pieces of `unitBytes` that accesses of `sizeBytes` touch. */
function unitsTouched(addresses: number[], sizeBytes: number, unitBytes: number): Set<number> {
  const units = new Set<number>();
  for (const address of addresses) {
    for (let unit = Math.floor(address / unitBytes); unit * unitBytes < address + sizeBytes; unit++) units.add(unit);
  }
  return units;
}

/** A bank serves one dword in each pass, to any number of lanes. These are the passes that an even spread would save. */
function bankConflictsOf(dwords: Set<number>): number {
  const loads = new Array<number>(BANKS).fill(0);
  for (const dword of dwords) loads[dword % BANKS]++;
  return Math.max(...loads) - Math.ceil(dwords.size / BANKS);
}

export class Profiler {
  private readonly lines: LineTable;
  /** By offset. */
  private readonly costs: Cost[] = [];

  constructor(lines: LineTable) {
    this.lines = lines;
  }

  run(step: Step, thread: Thread): void {
    const { scoreboard } = thread;
    const { slots, cycles } = scoreboard;
    step.run(thread);
    const cost = this.costAt(step.access.offset);
    cost.instructions++;
    cost.slots += scoreboard.slots - slots;
    cost.cycles += scoreboard.cycles - cycles;
    cost.stalls = cost.cycles - cost.slots;
  }

  /** One message of the instruction at `offset`, which moves `sizeBytes` at each address. */
  countAccess(offset: number, isShared: boolean, addresses: number[], sizeBytes: number): void {
    const cost = this.costAt(offset);
    if (isShared) {
      cost.sharedAccesses++;
      cost.bankConflicts += bankConflictsOf(unitsTouched(addresses, sizeBytes, BANK_BYTES));
    } else {
      cost.globalAccesses++;
      cost.cacheLines += unitsTouched(addresses, sizeBytes, CACHE_LINE_BYTES).size;
    }
  }

  finish(): Profile {
    const { files, rows } = this.lines;
    const instructions = rows.map(([offset, file, line]) => ({
      offset,
      file: files[file],
      line,
      ...this.costAt(offset),
    }));
    const lines = new Map<string, LineProfile>();
    for (const { file, line, ...cost } of instructions) {
      const sum = lines.get(`${file}:${line}`) ?? { file, line, ...NO_COST };
      for (const key of Object.keys(NO_COST) as (keyof Cost)[]) sum[key] += cost[key];
      lines.set(`${file}:${line}`, sum);
    }
    const inOrder = (a: LineProfile, b: LineProfile): number => a.file.localeCompare(b.file, 'en') || a.line - b.line;
    return { lines: [...lines.values()].sort(inOrder), instructions };
  }

  private costAt(offset: number): Cost {
    this.costs[offset] ??= { ...NO_COST };
    return this.costs[offset];
  }
}
