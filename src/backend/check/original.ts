/** The program as it was before allocation, and a name for each dword that it computes. */

import { type Inst, laneOffsetBytes, type Operand, type Program, part, type Reg } from '../ir/ir.ts';

export type Operands = Pick<Inst, 'dst' | 'srcs' | 'flagIn' | 'flagOut'>;

export interface Original {
  readonly operands: Map<Inst, Operands>;
  /** Scratch below this belongs to the kernel's private variables. */
  readonly scratchBytes: number;
}

export function recordOperands(program: Program): Original {
  const operands = new Map<Inst, Operands>();
  program.forEachInst((inst) => {
    const { dst, srcs, flagIn, flagOut } = inst;
    operands.set(inst, { dst, srcs: [...srcs], flagIn, flagOut });
  });
  return { operands, scratchBytes: program.scratchBytes };
}

export const NO_LANE = -1;

/** A dword of a virtual register, or a constant. */
export interface Name {
  /** The lane that it belongs to, if it belongs to one. */
  readonly lane: number;
  readonly constant: number | null;
  /** Where it has ever been, if it is written more than once and copies can therefore go stale. */
  readonly cells: Set<number> | null;
}

/** What is written to a component of a register: one constant, one other value, or several values. */
type Written = number | 'once' | 'often';

export class Names {
  private readonly program: Program;
  private readonly written = new Map<Reg, Written[]>();
  private readonly dwords = new Map<Reg, Name[]>();
  private readonly constants = new Map<number, Name[]>();

  constructor(program: Program, { operands }: Original) {
    this.program = program;
    for (const [{ op, saturate }, { dst, srcs }] of operands) {
      if (!dst.reg || dst.reg.pinned) continue;
      const written = this.written.get(dst.reg) ?? this.written.set(dst.reg, []).get(dst.reg)!;
      const movesConstant = op === 'mov' && !saturate && !srcs[0].reg && srcs[0].type === 'ud' && dst.type === 'ud';
      const first = movesConstant && dst.reg.kind !== 'flag' ? srcs[0].bits : 'once';
      for (let i = dst.component; i < dst.component + dst.count; i++)
        written[i] = written[i] === undefined ? first : 'often';
    }
  }

  constant(bits: number, lane: number): Name {
    const byLane = this.constants.get(bits) ?? this.constants.set(bits, []).get(bits)!;
    byLane[lane - NO_LANE] ??= { lane, constant: bits, cells: null };
    return byLane[lane - NO_LANE];
  }

  /** What channel `channel` of the operand stands for. */
  of(operand: Operand, channel: number): Name {
    const reg = operand.reg!;
    const names = this.dwords.get(reg) ?? this.dwords.set(reg, this.namesOf(reg)).get(reg)!;
    const dword = laneOffsetBytes(operand, channel) >> 2;
    names[dword] ??= { lane: NO_LANE, constant: null, cells: null };
    return names[dword];
  }

  /** A pinned register has no copies and, but for the private array, no lanes of its own. Any name will do for its dwords. */
  private namesOf(reg: Reg): Name[] {
    const names: Name[] = [];
    const { simd, privateArray } = this.program;
    if (reg.pinned && reg !== privateArray) return names;
    for (let component = 0; component < reg.components; component++) {
      const written = this.written.get(reg)?.[component];
      for (let channel = 0; channel < (reg.kind === 'vector' ? simd : 1); channel++) {
        const lane = reg.kind === 'vector' ? channel : NO_LANE;
        names[laneOffsetBytes(part(reg, component), channel) >> 2] =
          typeof written === 'number'
            ? this.constant(written, lane)
            : { lane, constant: null, cells: written === 'often' ? new Set() : null };
      }
    }
    return names;
  }
}
