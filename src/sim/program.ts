/** Turns a kernel's bytes into steps: decoded once, and each prepared when it first runs. */

import { DecodeError, decode, type Program } from '../hardware/isa/decode.ts';
import { formatInstruction } from '../hardware/isa/disassemble.ts';
import { OPCODES } from '../hardware/isa/opcodes.ts';
import type { Target } from '../hardware/targets.ts';
import { AluStep } from './alu.ts';
import { BranchStep, SyncStep } from './control-flow.ts';
import { hex, SimulationError } from './errors.ts';
import { GeneratedRun } from './generate/generated-run.ts';
import { MatrixStep } from './matrix-step.ts';
import { SendStep } from './messages/send.ts';
import { ScoreboardStates } from './scoreboard/scoreboard.ts';
import { SubroutineStep } from './subroutines.ts';
import type { Step } from './thread.ts';
import { WideStep } from './wide-step.ts';

const STEP_CLASSES = {
  basic: AluStep,
  ternary: AluStep,
  matrix: MatrixStep,
  send: SendStep,
  branch: BranchStep,
  call: SubroutineStep,
  return: SubroutineStep,
  sync: SyncStep,
  nop: SyncStep,
};

export class LoadedProgram {
  readonly steps: (Step | undefined)[];
  /** By the index of their first instruction. */
  readonly runs: (GeneratedRun | undefined)[];
  /** How often each instruction has been interpreted, until a run has been tried there; then -1. */
  readonly heat: Int32Array;
  readonly scoreboardStates: ScoreboardStates = new ScoreboardStates();
  /** The bytes from `start` to the end of the instructions. */
  private readonly bytes: Uint8Array;
  private readonly start: number;
  readonly target: Target;
  private readonly program: Program;
  /** Where lanes may rejoin, which a run cannot pass over. */
  private readonly meetings: Set<number>;

  constructor(code: Uint8Array, start: number, target: Target) {
    this.start = start;
    this.target = target;
    try {
      this.program = decode(code, target, start);
    } catch (error) {
      throw error instanceof DecodeError ? new SimulationError(error.message) : error;
    }
    this.steps = this.program.instructions.map(() => undefined);
    this.runs = this.program.instructions.map(() => undefined);
    this.heat = new Int32Array(this.steps.length);
    this.meetings = new Set(this.program.instructions.flatMap(({ jip, uip }) => (jip < 0 ? [] : [jip, uip, uip + 1])));
    this.bytes = new Uint8Array(code.subarray(start, this.program.offsets.at(-1)));
  }

  isFrom(code: Uint8Array, start: number, target: Target): boolean {
    const { bytes } = this;
    const end = start + bytes.length;
    if (start !== this.start || target !== this.target || code.subarray(end, end + 8).some(Boolean)) return false;
    for (let i = 0; i < bytes.length; i++) if (bytes[i] !== code[start + i]) return false;
    return true;
  }

  prepare(index: number): Step {
    const inst = this.program.instructions[index];
    if (!inst) throw new SimulationError('unknown encoding: the thread runs past the last instruction');
    const StepClass = WideStep.accepts(inst)
      ? WideStep
      : STEP_CLASSES[inst.opcode === 'call' ? 'call' : OPCODES[inst.opcode].format];
    const step = new StepClass(inst, this.program.offsets[index], this.target);
    this.steps[index] = step;
    return step;
  }

  /** Generates the run that starts at `index`, if one can. */
  generate(index: number): void {
    this.runs[index] = GeneratedRun.of(this.stepsFrom(index));
    this.heat[index] = -1;
  }

  /** It ends before a faulty instruction, which is left to fail when it runs. */
  private *stepsFrom(first: number): Generator<Step> {
    for (let index = first; index === first || !this.meetings.has(index); index++) {
      try {
        yield this.steps[index] ?? this.prepare(index);
      } catch (error) {
        if (error instanceof SimulationError) return;
        throw error;
      }
    }
  }

  offsetOf(index: number): number {
    return this.program.offsets[index];
  }

  describe(index: number): string {
    const inst = this.program.instructions[index];
    return `offset ${hex(this.offsetOf(index))}${inst ? `: ${formatInstruction(inst, this.target)}` : ''}`;
  }
}

const KEPT_PROGRAMS = 16;
/** The latest first. */
const loaded: LoadedProgram[] = [];

/** The program that starts at byte `start`. One that ran lately is not decoded again. */
export function loadProgram(code: Uint8Array, start: number, target: Target): LoadedProgram {
  const index = loaded.findIndex((each) => each.isFrom(code, start, target));
  const program = index < 0 ? new LoadedProgram(code, start, target) : loaded.splice(index, 1)[0];
  loaded.unshift(program);
  loaded.splice(KEPT_PROGRAMS);
  return program;
}
