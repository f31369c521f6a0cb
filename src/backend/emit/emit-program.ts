/**
 * Lays the allocated program out as hardware instructions. A short branch becomes predicated instructions, a branch
 * that only leaves its loop a predicated `break`, and at the end of the loop a predicated `while`.
 */

import type { Instruction } from '../../hardware/isa/instruction.ts';
import type { Opcode } from '../../hardware/isa/opcodes.ts';
import { CR0, type DataType } from '../../hardware/isa/operand.ts';
import { type Flag, not, predicated } from '../ir/builder.ts';
import type { Block, If, Inst, Loop, Node, Program } from '../ir/ir.ts';
import { type Emitted, Emitter } from './emitter.ts';
import { changeFloatMode, expand, isNoOp } from './expand.ts';

/** A predicated instruction takes its time even when no lane wants it, so it must cost no more than the jumps saved. */
const MAX_PREDICATED = { branch: 2, break: 1 };

const FLOAT_MODES = CR0.keepFloatDenormals | CR0.keepHalfDenormals;
const DENORMAL_MODES: Partial<Record<DataType, number>> = {
  hf: FLOAT_MODES,
  f: FLOAT_MODES,
  df: CR0.keepDoubleDenormals,
  bf: CR0.keepBfloatDenormals,
};

function canPredicate(inst: Inst, block: Block): boolean {
  const usesFlag = inst.flagIn || inst.flagOut || [inst.dst, ...inst.srcs].some(({ reg }) => reg?.kind === 'flag');
  // A scalar instruction reads the flag's bit for lane 0, which only convergent code is sure to have set.
  const followsFlag = inst.width === 0 || (inst.width === 1 && block.convergent);
  return (
    !usesFlag &&
    followsFlag &&
    !inst.crossesLanes &&
    !['sel', 'sync', 'truncate', 'mulLow', 'mulHigh'].includes(inst.op)
  );
}

/** The instructions of a list that is one block and could be predicated. */
function predicable(list: Node[]): Inst[] | null {
  const block = list[0] as Block;
  if (list.length > 1) return null;
  const insts = block.insts.filter((inst) => !isNoOp(inst));
  return insts.every((inst) => canPredicate(inst, block)) ? insts : null;
}

const isEmpty = (list: Node[]): boolean => predicable(list)?.length === 0 && !(list[0] as Block).breaks;

class Layout extends Emitter {
  /** Jumps to wherever disabled lanes may next come back: the end of the innermost branch or loop. */
  private toRegionEnd: Instruction[] = [];
  private toLoopEnd: Instruction[] = [];

  private jump(opcode: Opcode, flag: Flag | null = null): Instruction {
    const fields: Partial<Instruction> = flag
      ? { predicate: 'normal', predicateInvert: flag.inverted, flag: flag.reg.address }
      : {};
    this.forgetRegisters();
    return this.emit(opcode, this.program.simd, fields).instruction;
  }

  private leaveLoop(flag: Flag | null): void {
    const jump = this.jump('break', flag);
    this.toRegionEnd.push(jump);
    this.toLoopEnd.push(jump);
  }

  private block(block: Block, flag: Flag | null = null): void {
    this.mayBeDisabled = block.nested && this.program.target.errata.runsDisabledBlocks;
    for (const inst of block.insts) expand(this, flag ? predicated(inst, flag) : inst, block);
    if (block.breaks) this.leaveLoop(flag);
  }

  private list(list: Node[]): void {
    list.forEach((node, i) => {
      if (node.kind === 'block') this.block(node);
      else if (node.kind === 'loop') this.loop(node);
      else {
        const { flagIn, predicateInvert } = (list[i - 1] as Block).insts.at(-1)!;
        this.branch(node, { reg: flagIn!, inverted: predicateInvert });
      }
    });
  }

  /** Returns the jumps that it pointed at the instruction after it. */
  private region(list: Node[]): Instruction[] {
    const outer = this.toRegionEnd;
    const inner: Instruction[] = [];
    this.toRegionEnd = inner;
    this.list(list);
    this.toRegionEnd = outer;
    for (const jump of inner) jump.jip = this.code.length;
    return inner;
  }

  private branch({ thenList, elseList }: If, flag: Flag): void {
    const [thenBlock, elseBlock] = [thenList[0] as Block, elseList[0] as Block];
    const [thenCount, elseCount] = [thenList, elseList].map((list) => predicable(list)?.length ?? Infinity);
    if (thenBlock.breaks && thenCount <= MAX_PREDICATED.break) {
      this.block(thenBlock, flag);
      this.list(elseList);
    } else if (thenCount + elseCount <= MAX_PREDICATED.branch && !thenBlock.breaks) {
      this.block(thenBlock, flag);
      this.block(elseBlock, not(flag));
    } else if (isEmpty(thenList)) this.structuredIf(not(flag), elseList, null);
    else this.structuredIf(flag, thenList, isEmpty(elseList) ? null : elseList);
  }

  private structuredIf(flag: Flag, first: Node[], second: Node[] | null): void {
    const start = this.jump('if', flag);
    this.region(first);
    const middle = second && this.jump('else');
    start.jip = this.code.length;
    if (second) this.region(second);
    start.uip = this.code.length;
    if (middle) middle.jip = middle.uip = this.code.length;
    const end = this.jump('endif');
    end.jip = this.code.length;
    this.toRegionEnd.push(end);
  }

  private loop({ body }: Loop): void {
    const start = this.code.length;
    const outer = this.toLoopEnd;
    this.toLoopEnd = [];
    this.forgetRegisters();
    const jumps = this.region(body);
    let end = this.code.at(-1)!.instruction;
    if (end === this.toLoopEnd.at(-1) && end.predicate === 'normal') {
      for (const jump of jumps) jump.jip = this.code.length - 1;
      this.toLoopEnd.pop();
      end.opcode = 'while';
      end.predicateInvert = !end.predicateInvert;
    } else end = this.jump('while');
    end.jip = start;
    for (const jump of this.toLoopEnd) jump.uip = this.code.length - 1;
    this.toLoopEnd = outer;
  }

  run(): Emitted[] {
    let modes = 0;
    this.program.forEachInst(({ dst, srcs }) => {
      modes |= DENORMAL_MODES[dst.type] ?? 0;
      for (const { type } of srcs) modes |= DENORMAL_MODES[type] ?? 0;
    });
    if (!this.program.target.hasBfloatDenormalMode) modes &= ~CR0.keepBfloatDenormals;
    if (modes) changeFloatMode(this, 'or', modes);
    this.list(this.program.body);
    return this.code;
  }
}

export const emitProgram = (program: Program): Emitted[] => new Layout(program).run();
