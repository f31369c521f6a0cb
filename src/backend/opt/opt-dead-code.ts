import type { Inst, Program, Reg } from '../ir/ir.ts';

/** Removes instructions whose results reach no effect, such as those whose work their users took over. */
export function optDeadCode(program: Program): void {
  // The writers of each register are a chain of places in `writers`, counted from 1.
  const writers: Inst[] = [];
  const earlier: number[] = [0];
  const latest = new Int32Array(program.regs.length);
  const isNeeded = new Uint8Array(program.regs.length);
  const work: Inst[] = [];
  const addWriter = (reg: Reg | null, inst: Inst): void => {
    if (!reg) return;
    earlier.push(latest[reg.id]);
    latest[reg.id] = writers.push(inst);
  };
  program.forEachInst((inst) => {
    if (inst.hasEffect) work.push(inst);
    addWriter(inst.dst.reg, inst);
    addWriter(inst.flagOut, inst);
  });

  const need = (reg: Reg | null): void => {
    if (!reg || isNeeded[reg.id]) return;
    isNeeded[reg.id] = 1;
    for (let at = latest[reg.id]; at > 0; at = earlier[at]) work.push(writers[at - 1]);
  };
  for (let inst = work.pop(); inst; inst = work.pop()) {
    need(inst.flagIn);
    for (const { reg } of inst.srcs) need(reg);
  }

  const needs = (reg: Reg | null): boolean => reg !== null && isNeeded[reg.id] === 1;
  for (const block of program.blocks) {
    block.insts = block.insts.filter((inst) => needs(inst.dst.reg) || needs(inst.flagOut) || inst.hasEffect);
  }
}
