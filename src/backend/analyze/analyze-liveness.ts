/**
 * Live ranges. A lane follows the branches of the source program, but the thread runs both sides of a divergent one,
 * and whatever it writes to a reused register may hit any lane. So a value also occupies its register while its lanes
 * wait. Only masked writes of the same register are sure to leave those lanes alone.
 */

import type { Block, Inst, Node, Operand, Program, Reg } from '../ir/ir.ts';
import { addInterval, type LiveRange } from './live-range.ts';

export interface Liveness {
  /** By register id. Empty for a flag, and for a register that is not in use. */
  readonly ranges: LiveRange[];
  /** The number of each block's first instruction, and then of the end. */
  readonly blockStarts: Int32Array;
}

/** Shared by all the registers that are not in use, so nothing may be added to it. */
const NEVER_LIVE: LiveRange = [];

const isTracked = (reg: Reg | null): reg is Reg => reg !== null && reg.kind !== 'flag';

function isPlainVector({ reg, strideBytes }: Operand, simd: number): boolean {
  return reg?.kind === 'vector' && !reg.paired && reg.laneGroup === simd && strideBytes < 0;
}

/** An instruction runs in parts, so its result may replace a source only if each lane lands on itself. */
function mayOverwrite({ crossesLanes, dst, width }: Inst, src: Operand, simd: number): boolean {
  if (crossesLanes) return false;
  return width > 0 ? width === 1 : isPlainVector(dst, simd) && isPlainVector(src, simd);
}

interface BlockSummary {
  /** By register id, in order: the blocks that read it before they write it, and if there are any, those that write it. */
  readonly readIn: (Block[] | undefined)[];
  readonly writtenIn: (Block[] | undefined)[];
  /** By instruction number: the register's earlier value is dead here. */
  readonly replaces: Uint8Array;
}

function summarize(program: Program, instCount: number): BlockSummary {
  const count = program.regs.length;
  const { readIn, writtenIn, replaces }: BlockSummary = {
    readIn: new Array(count),
    writtenIn: new Array(count),
    replaces: new Uint8Array(instCount),
  };
  const lastSeenIn = new Int32Array(count).fill(-1);
  /** By instruction number. */
  const writtenIds = new Int32Array(instCount).fill(-1);
  let number = 0;
  program.forEachInst(({ dst: { reg: written }, srcs }, block) => {
    for (let i = 0; i < srcs.length; i++) {
      const { reg } = srcs[i];
      if (!isTracked(reg) || lastSeenIn[reg.id] === block.index) continue;
      lastSeenIn[reg.id] = block.index;
      if (!readIn[reg.id]?.push(block)) readIn[reg.id] = [block];
    }
    if (isTracked(written)) {
      const { id } = written;
      // A register that is built in parts is built in one block.
      replaces[number] = Number(lastSeenIn[id] !== block.index || written.isSimple);
      lastSeenIn[id] = block.index;
      writtenIds[number] = id;
    }
    number++;
  });
  number = 0;
  for (const block of program.blocks) {
    for (const end = number + block.insts.length; number < end; number++) {
      const id = writtenIds[number];
      if (id < 0 || !readIn[id] || writtenIn[id]?.at(-1) === block) continue;
      if (!writtenIn[id]?.push(block)) writtenIn[id] = [block];
    }
  }
  return { readIn, writtenIn, replaces };
}

/**
 * Groups the blocks of a list into runs that a lane goes through from end to end, and gives each block's run by its
 * index. Returns whether a lane may leave the list by a break.
 */
function findRuns(list: Node[], runs: Block[][]): boolean {
  let run: Block[] = [];
  let breaks = false;
  for (const node of list) {
    if (node.kind === 'block') {
      run.push(node);
      runs[node.index] = run;
      breaks ||= node.breaks;
    } else if (node.kind === 'loop') findRuns(node.body, runs);
    else if ([findRuns(node.thenList, runs), findRuns(node.elseList, runs)].includes(true)) [run, breaks] = [[], true];
  }
  return breaks;
}

/** How many of the blocks, which are in order, come before block number `index`. */
function countBefore(blocks: Block[], index: number): number {
  let [low, high] = [0, blocks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (blocks[middle].index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Walks back from each register's reads to its writes. Returns the registers that are live at the end of each block,
 * and adds to `spans` the register, first block and end of each stretch that it occupies throughout. The walk leaps over
 * the part of a run that has no write, so its time does not grow with the number of values times that of blocks.
 */
function findLiveOut(program: Program, summary: BlockSummary, perLane: boolean, spans: number[]): Reg[][] {
  const { blocks, regs } = program;
  const liveOut: Reg[][] = blocks.map(() => []);
  const runs: Block[][] = new Array(blocks.length);
  findRuns(program.body, runs);
  const [isLiveIn, isLiveOut] = [0, 1].map(() => new Int32Array(blocks.length).fill(-1));
  for (let id = 0; id < regs.length; id++) {
    const work = summary.readIn[id];
    if (!work) continue;
    const reg = regs[id];
    const writers = summary.writtenIn[id] ?? [];
    const waits = !perLane || reg.kind !== 'vector';
    for (const block of work) isLiveIn[block.index] = id;
    for (let block = work.pop(); block; block = work.pop()) {
      const run = runs[block.index];
      const earliest = run[countBefore(run, writers[countBefore(writers, block.index) - 1]?.index ?? 0)];
      const leaps = earliest.index < block.index;
      if (leaps) spans.push(id, earliest.index + 1, block.index);
      else if (waits && block.runsBeforeStart) spans.push(id, ...block.runsBeforeStart);
      for (const pred of leaps ? [earliest] : block.preds) {
        if (isLiveOut[pred.index] === id) continue;
        isLiveOut[pred.index] = id;
        liveOut[pred.index].push(reg);
        if (waits && pred.runsAfterEnd) spans.push(id, ...pred.runsAfterEnd);
        if (isLiveIn[pred.index] === id || writers[countBefore(writers, pred.index)] === pred) continue;
        isLiveIn[pred.index] = id;
        work.push(pred);
      }
    }
  }
  return liveOut;
}

/** `Array.prototype.reverse` takes many times as long on such short arrays. */
function reverse(range: LiveRange): void {
  for (let low = 0, high = range.length - 1; low < high; low++, high--) {
    const position = range[low];
    range[low] = range[high];
    range[high] = position;
  }
}

/** With `perLane`, vectors are live only along the paths of their lanes: enough to tell which may become one. */
export function analyzeLiveness(program: Program, perLane = false): Liveness {
  const { blocks, regs, simd } = program;
  const blockStarts = new Int32Array(blocks.length + 1);
  for (const { index, insts } of blocks) blockStarts[index + 1] = blockStarts[index] + insts.length;
  const summary = summarize(program, blockStarts[blocks.length]);
  const spans: number[] = [];
  const liveOut = findLiveOut(program, summary, perLane, spans);

  // Built backwards, as pairs of an end and a start. `open` is the end of the pair that has no start yet.
  const ranges: LiveRange[] = new Array(regs.length).fill(NEVER_LIVE);
  const open = new Int32Array(regs.length).fill(-1);
  const close = (id: number, start: number): void => {
    const range = ranges[id];
    if (range.length > 0 && range[range.length - 1] <= open[id]) range[range.length - 1] = start;
    else if (open[id] > start && range === NEVER_LIVE) ranges[id] = [open[id], start];
    else if (open[id] > start) range.push(open[id], start);
    open[id] = -1;
  };
  for (let index = blocks.length - 1; index >= 0; index--) {
    const { insts } = blocks[index];
    const opened = liveOut[index];
    for (const { id } of opened) open[id] = 2 * blockStarts[index + 1];
    for (let i = insts.length - 1; i >= 0; i--) {
      const inst = insts[i];
      const number = blockStarts[index] + i;
      const written = inst.dst.reg;
      if (isTracked(written)) {
        if (open[written.id] < 0) open[written.id] = 2 * number + 2;
        if (summary.replaces[number]) close(written.id, 2 * number + 1);
        else opened.push(written);
      }
      for (let n = 0; n < inst.srcs.length; n++) {
        const src = inst.srcs[n];
        if (!isTracked(src.reg)) continue;
        if (open[src.reg.id] < 0) opened.push(src.reg);
        open[src.reg.id] = Math.max(open[src.reg.id], 2 * number + (mayOverwrite(inst, src, simd) ? 1 : 2));
      }
    }
    for (const { id } of opened) if (open[id] >= 0) close(id, 2 * blockStarts[index]);
  }
  for (let id = 0; id < ranges.length; id++) reverse(ranges[id]);
  for (let i = spans.length - 3; i >= 0; i -= 3) {
    const [start, end] = [blockStarts[spans[i + 1]], blockStarts[spans[i + 2]]];
    if (start >= end) continue;
    if (ranges[spans[i]] === NEVER_LIVE) ranges[spans[i]] = [];
    addInterval(ranges[spans[i]], 2 * start, 2 * end);
  }
  return { ranges, blockStarts };
}

/** The dwords of register file in use at each position, counting only the registers that `counts`. */
export function measurePressure(
  { regs }: Program,
  { ranges, blockStarts }: Liveness,
  counts: (reg: Reg) => boolean = () => true,
): Int32Array {
  const pressure = new Int32Array(2 * blockStarts[blockStarts.length - 1] + 1);
  ranges.forEach((range, id) => {
    if (range.length === 0 || !counts(regs[id])) return;
    const size = regs[id].sizeDwords;
    for (let i = 0; i < range.length; i++) pressure[range[i]] += i % 2 ? -size : size;
  });
  for (let i = 1; i < pressure.length; i++) pressure[i] += pressure[i - 1];
  return pressure;
}

export const peakPressure = (program: Program, liveness: Liveness): number =>
  measurePressure(program, liveness).reduce((most, dwords) => Math.max(most, dwords));
