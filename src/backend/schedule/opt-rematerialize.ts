/**
 * Where registers are short, computes a cheap value again before its uses instead of keeping it: a constant, or one of
 * several that differ from one vector by a constant, as the addresses that are hoisted out of a loop do.
 */

import { type Liveness, measurePressure } from '../analyze/analyze-liveness.ts';
import type { LiveRange } from '../analyze/live-range.ts';
import { Inst, type MachineOp, type Operand, type Program, type Reg, view } from '../ir/ir.ts';
import { tightDwords } from './costs.ts';

const CHEAP = new Set<MachineOp>(['mov', 'add', 'or', 'xor', 'shl']);
/** In instructions: how long a value is kept for its next use. */
const MAX_KEPT = 24;

const isPlainVector = ({ reg, strideBytes }: Operand): boolean =>
  reg?.kind === 'vector' && reg.isSimple && strideBytes < 0;

/** Whether a live range covers a place with too few registers, or null if there is no such place. */
function findShortage(program: Program, liveness: Liveness): ((reg: Reg) => boolean) | null {
  const tight = tightDwords(program);
  let count = 0;
  const shortBefore = measurePressure(program, liveness).map((dwords) => (dwords > tight ? count++ : count));
  const covers = (range: LiveRange): boolean =>
    range.some((start, i) => i % 2 === 0 && shortBefore[range[i + 1]] > shortBefore[start]);
  return count === 0 ? null : ({ id }) => covers(liveness.ranges[id]);
}

/** The instructions that are worth repeating, by their results. */
function findRecipes(program: Program, isShort: (reg: Reg) => boolean): Map<Reg | null, Inst> {
  const writes = new Int32Array(program.regs.length);
  program.forEachInst(({ dst }) => dst.reg && writes[dst.reg.id]++);
  const isFixed = (operand: Operand): boolean => isPlainVector(operand) && writes[operand.reg!.id] === 1;

  const bySource = new Map<Reg | null, Inst[]>();
  program.forEachInst((inst) => {
    const { op, dst, srcs, width, flagIn, flagOut } = inst;
    if (!CHEAP.has(op) || width > 0 || flagIn || flagOut || !isFixed(dst) || srcs.at(-1)!.reg) return;
    const [{ reg }] = srcs;
    if ((!reg || isFixed(srcs[0])) && isShort(dst.reg!) && !bySource.get(reg)?.push(inst)) bySource.set(reg, [inst]);
  });
  const worthwhile = [...bySource].flatMap(([source, insts]) => (!source || insts.length > 1 ? insts : []));
  return new Map(worthwhile.map((inst) => [inst.dst.reg, inst]));
}

/** Returns whether it has left dead code. */
export function optRematerialize(program: Program, liveness: Liveness): boolean {
  const isShort = findShortage(program, liveness);
  const recipes = isShort && findRecipes(program, isShort);
  if (!recipes?.size) return false;
  for (const block of program.blocks) {
    const insts: Inst[] = [];
    const kept = new Map<Reg | null, { reg: Reg; usedAt: number }>();
    const nearby = (src: Operand): Operand => {
      const recipe = recipes.get(src.reg);
      if (!recipe || src.strideBytes >= 0) return src;
      let holder = kept.get(src.reg);
      if (!holder || insts.length - holder.usedAt > MAX_KEPT) {
        holder = { reg: program.newReg(src.reg!), usedAt: 0 };
        const again = new Inst(recipe.op, view(recipe.dst, holder), [...recipe.srcs], 0, recipe.position);
        insts.push(Object.assign(again, { saturate: recipe.saturate }));
        kept.set(src.reg, holder);
      }
      holder.usedAt = insts.length;
      return view(src, holder);
    };
    for (const inst of block.insts) {
      // The repeat writes only the enabled lanes, so a user must read no others.
      const readsOwnLanes = inst.width === 0 && (inst.op === 'send' || !inst.crossesLanes);
      if (readsOwnLanes && !recipes.has(inst.dst.reg)) inst.srcs = inst.srcs.map(nearby);
      insts.push(inst);
    }
    block.insts = insts;
  }
  return true;
}
