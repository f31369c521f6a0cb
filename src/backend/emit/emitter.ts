import { type Instruction, instruction } from '../../hardware/isa/instruction.ts';
import type { Opcode } from '../../hardware/isa/opcodes.ts';
import type * as isa from '../../hardware/isa/operand.ts';
import { TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { SourcePosition } from '../../support/errors.ts';
import type { Operand, Program } from '../ir/ir.ts';
import { destinationOf, sourceOf } from './regions.ts';

/** A hardware instruction, and what its bits do not say. */
export interface Emitted {
  readonly instruction: Instruction;
  readonly position: SourcePosition | null;
  /** The thread may get here with no lane enabled, and a masked instruction then skips its scoreboard wait too. */
  readonly mayBeDisabled: boolean;
  /** The GRFs that it reads through an indirect operand, or as a payload whose length is in `a0`. */
  hiddenReads: readonly [first: number, count: number] | null;
  /** Those that it may write through an indirect destination. */
  hiddenWrites: Emitted['hiddenReads'];
  /** The relocation that its immediate takes, or -1. */
  reloc: number;
}

export class Emitter {
  readonly program: Program;
  readonly code: Emitted[] = [];
  position: SourcePosition | null = null;
  mayBeDisabled = false;
  usedAccumulator = false;
  /** The payload length that the scratch descriptor in `a0.1` has, or -1 if it is not there. */
  scratchDescriptorGrfs = -1;
  /** The flag that has a bit for each enabled lane, or -1. */
  enabledLanesFlag = -1;
  /** The last conversion toward zero ended here, and set the mode back from there on. */
  truncation: { end: number; restore: number } | null = null;

  constructor(program: Program) {
    this.program = program;
  }

  /** The thread may come here from elsewhere, or with other lanes. */
  forgetRegisters(): void {
    this.scratchDescriptorGrfs = -1;
    this.enabledLanesFlag = -1;
    this.truncation = null;
  }

  source(operand: Operand, lane = 0, execSize = 1): isa.Operand {
    return sourceOf(operand, lane, execSize, this.program.target.grfBytes);
  }

  destination(operand: Operand, lane = 0): isa.Operand {
    const { grfBytes, hasByteCrossbar } = this.program.target;
    const dst = destinationOf(operand, lane, grfBytes);
    // Even words that are discarded would have to be packed.
    if (!hasByteCrossbar && !operand.reg && TYPE_BYTES[dst.type] === 2) dst.hstride = 2;
    return dst;
  }

  emit(opcode: Opcode, execSize: number, fields: Partial<Instruction>): Emitted {
    const emitted: Emitted = {
      instruction: instruction(opcode, execSize, fields),
      position: this.position,
      mayBeDisabled: this.mayBeDisabled,
      hiddenReads: null,
      hiddenWrites: null,
      reloc: -1,
    };
    this.code.push(emitted);
    return emitted;
  }
}
