import type { Program } from '../../backend/ir/ir.ts';
import { GRF_BYTES, GRF_DWORDS } from '../../hardware/isa/operand.ts';
import { checkScratch } from '../../hardware/targets.ts';
import { PUSH } from '../../kernel/abi.ts';
import type { ProgData, PushBlock } from '../../kernel/kernel.ts';
import { isVolatile } from '../../nir/instr.ts';
import type { Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';

const CONSTANT_ALIGN_BYTES = 32;
const MIN_SCRATCH_BYTES = 1024;

/** The system values and the arguments. */
export function pushDwords({ info }: Shader): number {
  return Math.ceil((PUSH.args + info.argsSize) / 4);
}

function pushBlock(dwords: number): PushBlock {
  const regs = Math.ceil(dwords / GRF_DWORDS);
  return { dwords, regs, size: regs * GRF_BYTES };
}

/** The hardware gives each thread a power of two. */
function scratchSpace({ scratchBytes: bytes, target }: Program): number {
  checkScratch(bytes, target);
  return bytes && Math.max(MIN_SCRATCH_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
}

export function describeProgram(shader: Shader, program: Program, instructionBytes: number): ProgData {
  const { target, simd } = program;
  const shared = pushDwords(shader);
  // The thread's index follows the arguments, and the whole GRF that holds it is pushed to each thread.
  const nrParams = shared + Number(target.pushesRegisters);
  const crossThread = target.pushesRegisters ? shared - (shared % GRF_DWORDS) : shared;
  const constDataSize = shader.constantData.length;
  const constDataOffset = constDataSize && alignUp(instructionBytes, CONSTANT_ALIGN_BYTES);
  const progMask = simd / 8;

  let usesBarrier = false;
  program.forEachInst(({ message }) => {
    usesBarrier ||= message?.kind === 'barrier';
  });
  let usesAtomicLoadStore = false;
  forEachInstr(shader.entry!.body, (instr) => {
    usesAtomicLoadStore ||= isVolatile(instr);
  });

  return {
    nrParams,
    curbReadLength: pushBlock(nrParams).regs,
    totalScratch: scratchSpace(program),
    totalShared: shader.info.sharedSize,
    programSize: constDataSize ? constDataOffset + constDataSize : instructionBytes,
    constDataSize,
    constDataOffset,
    usesAtomicLoadStore,
    localSize: [...shader.info.workgroupSize],
    progOffset: [0, 0, 0],
    progMask,
    progSpilled: program.spills ? progMask : 0,
    usesBarrier,
    usesNumWorkGroups: false,
    push: { perThread: pushBlock(nrParams - crossThread), crossThread: pushBlock(crossThread) },
  };
}
