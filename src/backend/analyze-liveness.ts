/**
 * Live ranges. A lane follows the branches of the source program, but the thread runs both sides of a divergent one,
 * and whatever it writes to a reused register may hit any lane. So a value also occupies its register while its lanes
 * wait. Only masked writes of the same register are sure to leave those lanes alone.
 */
import { type Block, type Inst, type Operand, type Program, type Reg, type Span, sizeDwords } from './ir.ts';
import { addInterval, type LiveRange } from './live-range.ts';

export interface Liveness {
  /** By register id. Empty for a flag, and for a register that is not in use. */
  readonly ranges: LiveRange[];
  /** The number of each block's first instruction, and then of the end. */
  readonly blockStarts: Int32Array;
}

const isTracked = (reg: Reg | null): reg is Reg => reg !== null && reg.kind !== 'flag';

/** An instruction runs in parts, so its result may replace a source only if each lane lands on itself. */
function mayOverwrite({ op, dst, width }: Inst, src: Operand, simd: number): boolean {
  if (op === 'send' || op === 'shuffle') return false;
  if (width > 0) return width === 1;
  const isPlain = ({ reg, strideBytes }: Operand): boolean =>
    reg?.kind === 'vector' && !reg.paired && reg.laneGroup === simd && strideBytes < 0;
  return isPlain(dst) && isPlain(src);
}

interface BlockSummary {
  /** By register id: the blocks that read it before they write it, and those that write it first. */
  readonly readIn: (Block[] | undefined)[];
  readonly writtenIn: (Block[] | undefined)[];
  /** By instruction number: the register's earlier value is dead here. */
  readonly replaces: Uint8Array;
}

function summarize(program: Program, instCount: number): BlockSummary {
  const count = program.regs.length;
  const summary: BlockSummary = {
    readIn: new Array(count),
    writtenIn: new Array(count),
    replaces: new Uint8Array(instCount),
  };
  const lastSeenIn = new Int32Array(count).fill(-1);
  const isFirst = (reg: Reg, block: Block, blocksByReg: (Block[] | undefined)[]): boolean => {
    if (lastSeenIn[reg.id] === block.index) return false;
    lastSeenIn[reg.id] = block.index;
    const blocks = blocksByReg[reg.id];
    if (blocks) blocks.push(block);
    else blocksByReg[reg.id] = [block];
    return true;
  };
  let number = 0;
  program.forEachInst(({ dst, srcs }, block) => {
    for (const { reg } of srcs) if (isTracked(reg)) isFirst(reg, block, summary.readIn);
    // A register that is built in parts is built in one block.
    if (isTracked(dst.reg) && (isFirst(dst.reg, block, summary.writtenIn) || dst.reg.isSimple)) {
      summary.replaces[number] = 1;
    }
    number++;
  });
  return summary;
}

/** Walks back from each register's reads to its writes. Returns the registers that are live at the end of each block. */
function findLiveOut(program: Program, summary: BlockSummary, onWait: (reg: Reg, span: Span) => void): Reg[][] {
  const { blocks, regs } = program;
  const liveOut: Reg[][] = blocks.map(() => []);
  const [isLiveIn, isLiveOut, isWritten] = [0, 1, 2].map(() => new Int32Array(blocks.length).fill(-1));
  for (const reg of regs) {
    const { id } = reg;
    const work = summary.readIn[id];
    if (!work) continue;
    for (const block of summary.writtenIn[id] ?? []) isWritten[block.index] = id;
    for (const block of work) isLiveIn[block.index] = id;
    for (let block = work.pop(); block; block = work.pop()) {
      if (block.runsBeforeStart) onWait(reg, block.runsBeforeStart);
      for (const pred of block.preds) {
        if (isLiveOut[pred.index] === id) continue;
        isLiveOut[pred.index] = id;
        liveOut[pred.index].push(reg);
        if (pred.runsAfterEnd) onWait(reg, pred.runsAfterEnd);
        if (isWritten[pred.index] === id || isLiveIn[pred.index] === id) continue;
        isLiveIn[pred.index] = id;
        work.push(pred);
      }
    }
  }
  return liveOut;
}

/** With `perLane`, vectors are live only along the paths of their lanes: enough to tell which may become one. */
export function analyzeLiveness(program: Program, perLane = false): Liveness {
  const { blocks, regs, simd } = program;
  const blockStarts = new Int32Array(blocks.length + 1);
  for (const { index, insts } of blocks) blockStarts[index + 1] = blockStarts[index] + insts.length;
  const summary = summarize(program, blockStarts[blocks.length]);
  const waits: [Reg, Span][] = [];
  const liveOut = findLiveOut(program, summary, (reg, span) => {
    if (!perLane || reg.kind !== 'vector') waits.push([reg, span]);
  });

  // Built backwards, as pairs of an end and a start. `open` is the end of the pair that has no start yet.
  const ranges: LiveRange[] = regs.map(() => []);
  const open = new Int32Array(regs.length).fill(-1);
  const close = (id: number, start: number): void => {
    const range = ranges[id];
    if (range.length > 0 && range[range.length - 1] <= open[id]) range[range.length - 1] = start;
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
      for (const src of inst.srcs) {
        if (!isTracked(src.reg)) continue;
        if (open[src.reg.id] < 0) opened.push(src.reg);
        open[src.reg.id] = Math.max(open[src.reg.id], 2 * number + (mayOverwrite(inst, src, simd) ? 1 : 2));
      }
    }
    for (const { id } of opened) if (open[id] >= 0) close(id, 2 * blockStarts[index]);
  }
  for (const range of ranges) range.reverse();
  for (const [{ id }, [first, last]] of waits) {
    const [start, end] = [blockStarts[first.index], blockStarts[last.index + 1]];
    if (start < end) addInterval(ranges[id], 2 * start, 2 * end);
  }
  return { ranges, blockStarts };
}

/** The dwords of register file in use at each position, counting only the registers that `counts`. */
export function measurePressure(
  { regs, simd }: Program,
  { ranges, blockStarts }: Liveness,
  counts: (reg: Reg) => boolean = () => true,
): Int32Array {
  const pressure = new Int32Array(2 * blockStarts[blockStarts.length - 1] + 1);
  ranges.forEach((range, id) => {
    if (range.length === 0 || !counts(regs[id])) return;
    const size = sizeDwords(regs[id], simd);
    for (let i = 0; i < range.length; i++) pressure[range[i]] += i % 2 ? -size : size;
  });
  for (let i = 1; i < pressure.length; i++) pressure[i] += pressure[i - 1];
  return pressure;
}
