/** Turns a kernel's bytes into steps: relocated, decoded once, and each prepared when it first runs. */

import { RELOC } from '../abi/mesa/push-layout.ts';
import { DecodeError, decode, type Program } from '../hardware/isa/decode.ts';
import { formatInstruction } from '../hardware/isa/disassemble.ts';
import { OPCODES } from '../hardware/isa/opcodes.ts';
import type { Target } from '../hardware/targets.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { AluStep } from './alu.ts';
import { BranchStep, SyncStep } from './control-flow.ts';
import { DwordStep } from './dword-step.ts';
import { hex, LaunchError, SimulationError } from './errors.ts';
import type { AddressMap } from './memory.ts';
import { SendStep } from './send.ts';
import type { Step } from './thread.ts';

const STEP_CLASSES = {
  basic: AluStep,
  ternary: AluStep,
  send: SendStep,
  branch: BranchStep,
  sync: SyncStep,
  nop: SyncStep,
};
/** A relocated `mov` has its immediate in its last dword. */
const IMMEDIATE_OFFSET = 12;

export class LoadedProgram {
  readonly steps: (Step | undefined)[];
  readonly code: Uint8Array;
  readonly start: number;
  readonly target: Target;
  private readonly program: Program;

  constructor(code: Uint8Array, start: number, target: Target) {
    this.code = code;
    this.start = start;
    this.target = target;
    try {
      this.program = decode(code, target, start);
    } catch (error) {
      throw error instanceof DecodeError ? new SimulationError(error.message) : error;
    }
    this.steps = this.program.instructions.map(() => undefined);
  }

  prepare(index: number): Step {
    const inst = this.program.instructions[index];
    if (!inst) throw new SimulationError('unknown encoding: the thread runs past the last instruction');
    const StepClass = DwordStep.accepts(inst) ? DwordStep : STEP_CLASSES[OPCODES[inst.opcode].format];
    const step = new StepClass(inst, this.program.offsets[index], this.target);
    this.steps[index] = step;
    return step;
  }

  describe(index: number): string {
    const inst = this.program.instructions[index];
    return `offset ${hex(this.program.offsets[index])}${inst ? `: ${formatInstruction(inst, this.target)}` : ''}`;
  }
}

type Binary = Pick<Kernel, 'code' | 'progData' | 'relocs'>;

/** Maps the constant data, and returns the instructions with its address filled in. */
function relocate({ code, progData, relocs }: Binary, memory: AddressMap): Uint8Array {
  const { constDataOffset, constDataSize, programSize } = progData;
  const patched = new Uint8Array(code);
  const constants = patched.subarray(constDataOffset, constDataOffset + constDataSize);
  const address = memory.add('the constant data', constants, false);
  const view = new DataView(patched.buffer);
  for (const { id, type, offset, delta } of relocs) {
    const at = offset + (type === 'movImm' ? IMMEDIATE_OFFSET : 0);
    if (id !== RELOC.constDataLow && id !== RELOC.constDataHigh) throw new LaunchError(`unknown relocation ${id}`);
    if (!(at >= 0 && at + 4 <= patched.length)) throw new LaunchError(`a relocation at ${offset} is outside the code`);
    view.setUint32(at, Number(BigInt.asUintN(32, id === RELOC.constDataLow ? address : address >> 32n)) + delta, true);
  }
  return patched.subarray(0, constDataSize > 0 ? constDataOffset : programSize);
}

const loaded = new WeakMap<Uint8Array, LoadedProgram>();

/** The program that starts at byte `start`. It is decoded again only if the bytes have changed. */
export function loadProgram(kernel: Binary, start: number, target: Target, memory: AddressMap): LoadedProgram {
  const code = relocate(kernel, memory);
  const known = loaded.get(kernel.code);
  const isCurrent = known?.start === start && known.target === target && known.code.length === code.length;
  if (isCurrent && known.code.every((byte, i) => byte === code[i])) return known;
  const program = new LoadedProgram(code, start, target);
  loaded.set(kernel.code, program);
  return program;
}
