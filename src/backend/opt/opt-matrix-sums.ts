/**
 * Keeps a sum of matrix products in one place. A `dpas` overwrites an addend that nothing needs afterwards, and the
 * phis that carry the sum round a loop become its rows. It runs while only copies write a phi's register.
 */

import { analyzeLiveness, type Liveness } from '../analyze/analyze-liveness.ts';
import { type LiveRange, overlaps } from '../analyze/live-range.ts';
import { type Block, type Inst, type Operand, type Program, part, type Reg, view } from '../ir/ir.ts';

/** An operand, with the position at which it is read or written. */
interface Mention {
  readonly operand: Operand;
  readonly inst: Inst;
  readonly block: Block;
  readonly position: number;
}

const isWrite = ({ position }: Mention): boolean => position % 2 === 1;
const covers = ({ operand: { component, count } }: Mention, row: number): boolean =>
  row >= component && row < component + count;

/** By register id, in the order of the code. */
function findMentions(program: Program): Mention[][] {
  const mentions: Mention[][] = program.regs.map(() => []);
  let position = 0;
  program.forEachInst((inst, block) => {
    for (const operand of inst.srcs) if (operand.reg) mentions[operand.reg.id].push({ operand, inst, block, position });
    if (inst.dst.reg) mentions[inst.dst.reg.id].push({ operand: inst.dst, inst, block, position: position + 1 });
    position += 2;
  });
  return mentions;
}

function rename(program: Program, homes: Map<Reg, Operand>): void {
  const moved = (operand: Operand, reg: Reg): Operand => {
    const home = homes.get(reg);
    return home ? view(operand, { reg: home.reg, component: home.component + operand.component }) : operand;
  };
  const copiesItself = ({ isRawMove, dst, srcs: [src] }: Inst): boolean =>
    isRawMove && dst.reg === src.reg && dst.component === src.component;
  program.forEachInst((inst) => inst.mapOperands(moved));
  for (const block of program.blocks) block.insts = block.insts.filter((inst) => !copiesItself(inst));
}

/** Returns the registers that then hold sums. */
function accumulateInPlace(program: Program): Reg[] {
  const mentions = findMentions(program);
  const homes = new Map<Reg, Operand>();
  const sums: Reg[] = [];
  program.forEachInst((inst, block) => {
    const addend = inst.op === 'dpas' && inst.srcs[0].reg;
    if (!addend || addend.components === 1) return;
    const all = mentions[addend.id];
    const diesHere = isWrite(all[0]) && all.at(-1)!.inst === inst && all.every((each) => each.block === block);
    if (!diesHere || inst.srcs.some(({ reg }, i) => i > 0 && reg === addend)) return;
    if (!homes.has(addend)) sums.push(addend);
    homes.set(inst.dst.reg!, homes.get(addend) ?? part(addend));
  });
  rename(program, homes);
  return sums;
}

/** Where one row is live. That is less than the whole only while the rows are copied in or out one by one. */
function rangeOfRow(range: LiveRange, mentions: Mention[], row: number): LiveRange {
  return range.map((position, i) => {
    // An interval that starts at a write, or ends just after a read, does so within a block.
    const edge = position % 2 === 1 && mentions.find((each) => each.position === position - (i % 2));
    if (!edge) return position;
    const [start, end] = range.slice(i & ~1);
    const near = mentions.filter(
      (each) => each.block === edge.block && each.position >= start && each.position < end && covers(each, row),
    );
    if (i % 2 === 1) return near.length > 0 ? near.at(-1)!.position + 1 : position;
    return near.length > 0 && isWrite(near[0]) ? near[0].position : position;
  });
}

/** Liveness takes a block that starts by writing some rows to replace them all. */
function isAlwaysBuiltWhole(rows: Mention[][]): boolean {
  const firstIn = (mentions: Mention[], block: Block) => mentions.find((each) => each.block === block);
  return [...new Set(rows.flat().map(({ block }) => block))].every((block) => {
    const firsts = rows.map((mentions) => firstIn(mentions, block));
    const [earliest] = firsts.filter((each) => each !== undefined).sort((a, b) => a.position - b.position);
    return !isWrite(earliest) || firsts.every((each) => each && isWrite(each));
  });
}

const isMovable = ({ inst, operand }: Mention): boolean =>
  !inst.crossesLanes && !inst.isWide && inst.op !== 'define' && operand.strideBytes < 0;

/** A register for each row of `sum`, which one block copies into it, and which can be that row. */
function findPhis(sum: Reg, mentions: Mention[][], { ranges }: Liveness): Reg[] | undefined {
  const own = mentions[sum.id];
  const copies = own.filter((each) => isWrite(each) && each.inst.isRawMove);
  for (const block of new Set(copies.map((each) => each.block))) {
    const phis = Array.from(
      { length: sum.components },
      (_, row) => copies.find((each) => each.block === block && covers(each, row))?.inst.srcs[0].reg,
    );
    const fits = (phi: Reg | null | undefined, row: number): phi is Reg =>
      phi?.kind === 'vector' &&
      phi.isSimple &&
      phis.indexOf(phi) === row &&
      mentions[phi.id].every(isMovable) &&
      !overlaps(ranges[phi.id], rangeOfRow(ranges[sum.id], own, row));
    if (!phis.every(fits)) continue;
    const rows = phis.map((phi, row) =>
      [...mentions[phi.id], ...own.filter((each) => covers(each, row))].sort((a, b) => a.position - b.position),
    );
    if (isAlwaysBuiltWhole(rows)) return phis;
  }
}

export function optMatrixSums(program: Program): void {
  if (!program.usesMatrixUnit) return;
  // Each round takes in the phis of one more loop or branch.
  for (let sums = accumulateInPlace(program); sums.length > 0; ) {
    const [mentions, liveness] = [findMentions(program), analyzeLiveness(program, true)];
    const homes = new Map<Reg, Operand>();
    sums = sums.filter((sum) => {
      const phis = findPhis(sum, mentions, liveness);
      if (!phis || phis.some((phi) => homes.has(phi))) return false;
      for (const [row, phi] of phis.entries()) homes.set(phi, part(sum, row));
      return true;
    });
    rename(program, homes);
  }
}
