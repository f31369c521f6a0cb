import { disassemble } from '../hardware/isa/disassemble.ts';
import { encode } from '../hardware/isa/encode.ts';
import { validateProgram } from '../hardware/isa/validate.ts';
import { checkScratch } from '../hardware/targets.ts';
import type { Binary } from '../kernel/binary.ts';
import type { PassHooks } from '../nir/pass.ts';
import type { Shader } from '../nir/shader.ts';
import type { SourcePosition } from '../support/errors.ts';
import { allocate, canAssign } from './allocate/allocate.ts';
import { assignFlags } from './allocate/assign-flags.ts';
import { analyzeLiveness, peakPressure } from './analyze/analyze-liveness.ts';
import { costliestSpill, scratchMessages } from './analyze/costliest-spill.ts';
import { checkAllocation } from './check/check-allocation.ts';
import { recordOperands } from './check/original.ts';
import { validateMachineIr } from './check/validate-machine-ir.ts';
import { applyErrata } from './emit/apply-errata.ts';
import { emitProgram } from './emit/emit-program.ts';
import { insertScoreboard } from './emit/insert-scoreboard.ts';
import { alignEntry, prependPreamble } from './emit/preamble.ts';
import type { Program } from './ir/ir.ts';
import { printProgram } from './ir/print.ts';
import type { ThreadSetup } from './launch-abi.ts';
import { optBroadcasts } from './opt/opt-broadcasts.ts';
import { optCoalesce } from './opt/opt-coalesce.ts';
import { optDeadCode } from './opt/opt-dead-code.ts';
import { optMatrixSums } from './opt/opt-matrix-sums.ts';
import { optPayloads } from './opt/opt-payloads.ts';
import { optSinkUpdates } from './opt/opt-sink-updates.ts';
import { optWords } from './opt/opt-words.ts';
import { relocationAt } from './relocations.ts';
import { tightDwords } from './schedule/costs.ts';
import { optOrderForPressure } from './schedule/opt-order-for-pressure.ts';
import { optRematerialize } from './schedule/opt-rematerialize.ts';
import { optSchedule } from './schedule/opt-schedule.ts';
import { selectInstructions } from './select/select-instructions.ts';

/** Switches that send every kernel down a path that few take by themselves. */
export interface Stress {
  readonly spillAll?: boolean;
  readonly alwaysWait?: boolean;
  readonly noSchedule?: boolean;
}

export interface CodeOptions extends PassHooks {
  readonly allowSpills: boolean;
  /** Keeps private memory out of scratch. Only for a kernel that `prefersPrivateRegisters`. */
  readonly privateRegisters?: boolean;
  readonly stress?: Stress;
}

export interface ListingLine {
  /** Bytes into the code. */
  readonly offset: number;
  readonly text: string;
  readonly position: SourcePosition | null;
}

export interface MachineCode extends Pick<Binary, 'code' | 'relocations' | 'scratchBytes' | 'usesBarrier' | 'stats'> {
  readonly preambleBytes: number;
  /** Where spills cost most. */
  readonly spillPosition: SourcePosition | null;
  listing(): ListingLine[];
}

const MIN_SCRATCH_BYTES = 1024;

/** The hardware gives each thread a power of two. */
function scratchSpace({ scratchBytes: bytes, target }: Program): number {
  checkScratch(bytes, target);
  return bytes && Math.max(MIN_SCRATCH_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
}

type Pass = (program: Program) => void;

/** Makes room where registers are short, and then spends what room there is on hiding latency. */
function schedule(program: Program): void {
  let liveness = analyzeLiveness(program);
  if (peakPressure(program, liveness) > tightDwords(program)) {
    if (optRematerialize(program, liveness)) {
      optDeadCode(program);
      liveness = analyzeLiveness(program);
    }
    if (optOrderForPressure(program, liveness)) liveness = analyzeLiveness(program);
  }
  optSchedule(program, liveness, canAssign);
}

const BEFORE_ALLOCATION: Record<string, Pass> = {
  optBroadcasts,
  optDeadCode,
  optWords,
  optPayloads, // Before registers merge, while each has one writer.
  optSinkUpdates,
  optMatrixSums,
  optCoalesce,
  optSchedule: schedule,
};

/** Returns null if the kernel would spill at this width and may not. The final instructions are always validated. */
export function generateCode(shader: Shader, setup: ThreadSetup, options: CodeOptions): MachineCode | null {
  const { target, simd } = setup;
  const { allowSpills, stress = {} } = options;
  const program = selectInstructions(shader, setup, options.privateRegisters);
  const finish = (pass: string): void => {
    options.afterPass?.(pass, () => printProgram(program));
    if (options.validate) validateMachineIr(program, pass);
  };
  finish('selectInstructions');
  for (const [name, pass] of Object.entries(BEFORE_ALLOCATION)) {
    if (pass === schedule && stress.noSchedule) continue;
    pass(program);
    finish(name);
  }
  const original = options.validate ? recordOperands(program) : null;
  assignFlags(program); // Adds scalars, so it comes before the other registers.
  finish('assignFlags');
  const ownScratchMessages = scratchMessages(program);
  const registers = allocate(program, allowSpills, stress.spillAll ?? false);
  if (registers === null) return null;
  finish('allocate');
  if (original) checkAllocation(program, original);

  const main = applyErrata(emitProgram(program), target);
  const waiting = insertScoreboard(prependPreamble(program.preamble, main), target, stress.alwaysWait ?? false);
  const emitted = program.preamble ? alignEntry(waiting, main[0]) : waiting;
  const instructions = emitted.map(({ instruction }) => instruction);
  validateProgram(instructions, target);
  const { code, offsets } = encode(instructions, target);

  return {
    code,
    relocations: emitted.flatMap(({ reloc }, i) => (reloc < 0 ? [] : [relocationAt(offsets[i], reloc)])),
    preambleBytes: program.preamble ? offsets[emitted.indexOf(main[0])] : 0,
    spillPosition: program.spills > 0 ? costliestSpill(program, ownScratchMessages) : null,
    scratchBytes: scratchSpace(program),
    usesBarrier: program.blocks.some(({ insts }) => insts.some(({ message }) => message?.kind === 'barrier')),
    stats: { simd, instructions: instructions.length, registers, spills: program.spills, fills: program.fills },
    listing: () =>
      disassemble({ instructions, offsets }, target).map((line, i) => ({
        offset: offsets[i],
        text: line,
        position: emitted[i].position,
      })),
  };
}
