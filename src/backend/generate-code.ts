import { describeProgram } from '../abi/mesa/prog-data.ts';
import { disassemble } from '../hardware/isa/disassemble.ts';
import { encode } from '../hardware/isa/encode.ts';
import { validateInstructions } from '../hardware/isa/validate.ts';
import type { Target } from '../hardware/targets.ts';
import type { SimdWidth } from '../kernel/abi.ts';
import type { ProgData, Reloc } from '../kernel/kernel.ts';
import type { Shader } from '../nir/shader.ts';
import type { SourcePosition } from '../support/errors.ts';
import { allocate } from './allocate/allocate.ts';
import { assignFlags } from './allocate/assign-flags.ts';
import { checkAllocation } from './check/check-allocation.ts';
import { recordOperands } from './check/original.ts';
import { emitProgram } from './emit/emit-program.ts';
import { insertScoreboard } from './emit/insert-scoreboard.ts';
import type { Program } from './ir/ir.ts';
import { printProgram } from './ir/print.ts';
import { optCoalesce } from './opt/opt-coalesce.ts';
import { optDeadCode } from './opt/opt-dead-code.ts';
import { optPayloads } from './opt/opt-payloads.ts';
import { optSchedule } from './opt/opt-schedule.ts';
import { optSinkUpdates } from './opt/opt-sink-updates.ts';
import { selectInstructions } from './select/select-instructions.ts';

/** Switches that send every kernel down a path that few take by themselves. */
export interface Stress {
  readonly spillAll?: boolean;
  readonly alwaysWait?: boolean;
  readonly noSchedule?: boolean;
}

export interface CodeOptions {
  readonly simd: SimdWidth;
  readonly allowSpills: boolean;
  /** Also check the register allocation. The instructions are always checked. */
  readonly validate?: boolean;
  readonly stress?: Stress;
  readonly dump?: (stage: string, text: string) => void;
}

export interface CodeStats {
  readonly simd: SimdWidth;
  readonly instructions: number;
  /** The most GRFs that are in use at once. */
  readonly registers: number;
  /** Stores to scratch and loads from it that the allocator added. */
  readonly spills: number;
  readonly fills: number;
}

export interface ListingLine {
  readonly text: string;
  readonly position: SourcePosition | null;
}

export interface MachineKernel {
  /** Instructions, then constant data. */
  readonly code: Uint8Array;
  readonly relocs: Reloc[];
  readonly progData: ProgData;
  readonly stats: CodeStats;
  listing(): ListingLine[];
}

type Pass = (program: Program) => void;

const BEFORE_ALLOCATION: Record<string, Pass> = {
  optDeadCode,
  optPayloads, // Before registers merge, while each has one writer.
  optSinkUpdates,
  optCoalesce,
  optSchedule,
};

/** Returns null if the kernel would spill at this width and may not. */
export function generateCode(shader: Shader, target: Target, options: CodeOptions): MachineKernel | null {
  const { simd, allowSpills, stress = {}, dump } = options;
  const program = selectInstructions(shader, target, simd);
  for (const [name, pass] of Object.entries(BEFORE_ALLOCATION)) {
    if (pass === optSchedule && stress.noSchedule) continue;
    pass(program);
    dump?.(name, printProgram(program));
  }
  const original = options.validate ? recordOperands(program) : null;
  assignFlags(program); // Adds scalars, so it comes before the other registers.
  const registers = allocate(program, allowSpills, stress.spillAll ?? false);
  if (registers === null) return null;
  dump?.('allocate', printProgram(program));
  if (original) checkAllocation(program, original);

  const emitted = insertScoreboard(emitProgram(program), target, stress.alwaysWait ?? false);
  const instructions = emitted.map(({ instruction }) => instruction);
  validateInstructions(instructions, target);
  const { code: text, offsets } = encode(instructions, target);

  const progData = describeProgram(shader, program, text.length);
  const code = new Uint8Array(progData.programSize);
  code.set(text);
  code.set(shader.constantData, progData.constDataOffset);
  return {
    code,
    relocs: emitted.flatMap(({ reloc }, i) =>
      reloc < 0 ? [] : [{ id: reloc, type: 'movImm' as const, offset: offsets[i], delta: 0 }],
    ),
    progData,
    stats: { simd, instructions: instructions.length, registers, spills: program.spills, fills: program.fills },
    listing: () =>
      disassemble({ instructions, offsets }, target).map((line, i) => ({ text: line, position: emitted[i].position })),
  };
}
