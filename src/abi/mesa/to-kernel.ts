/** Mesa's view of a binary: `struct brw_kernel`. */

import { targetFor } from '../../hardware/targets.ts';
import type { Binary, Relocation } from '../../kernel/binary.ts';
import type { Kernel, ProgData, PushBlock, Reloc } from '../../kernel/kernel.ts';
import { alignUp } from '../../support/align-up.ts';
import { kernelSha1 } from './kernel-sha1.ts';
import { pushDwords, RELOC } from './push-layout.ts';

const CONSTANT_ALIGN_BYTES = 32;

function progDataOf(binary: Binary): ProgData {
  const { pushesRegisters, grfBytes, grfDwords } = targetFor(binary.platform);
  const pushBlock = (dwords: number): PushBlock => {
    const regs = Math.ceil(dwords / grfDwords);
    return { dwords, regs, size: regs * grfBytes };
  };
  const shared = pushDwords(binary.argsSize);
  // The whole GRF that holds the thread's index is pushed to each thread.
  const nrParams = shared + Number(pushesRegisters);
  const crossThread = pushesRegisters ? shared - (shared % grfDwords) : shared;
  const constDataSize = binary.segments.constants.length;
  const constDataOffset = constDataSize && alignUp(binary.code.length, CONSTANT_ALIGN_BYTES);
  const progMask = binary.simd / 8;
  return {
    nrParams,
    curbReadLength: pushBlock(nrParams).regs,
    totalScratch: binary.scratchBytes,
    totalShared: binary.sharedBytes,
    programSize: constDataSize ? constDataOffset + constDataSize : binary.code.length,
    constDataSize,
    constDataOffset,
    usesAtomicLoadStore: binary.usesVolatile,
    localSize: [...binary.groupSize],
    progOffset: [0, 0, 0],
    progMask,
    progSpilled: binary.stats.spills ? progMask : 0,
    usesBarrier: binary.usesBarrier,
    usesNumWorkGroups: false,
    push: { perThread: pushBlock(nrParams - crossThread), crossThread: pushBlock(crossThread) },
  };
}

function relocOf({ offset, half }: Relocation): Reloc {
  return { id: half === 'low' ? RELOC.constDataLow : RELOC.constDataHigh, type: 'movImm', offset, delta: 0 };
}

/** The kernel without the fields that `emit` chooses. */
export function toMesaKernel(binary: Binary): Omit<Kernel, 'nir'> {
  const { name, platform, argsSize, args } = binary;
  const progData = progDataOf(binary);
  const relocs = binary.relocations.map(relocOf);
  const code = new Uint8Array(progData.programSize);
  code.set(binary.code);
  code.set(binary.segments.constants, progData.constDataOffset);
  const image = { code, argsSize, args, relocs, progData };
  return { name, platform, sha1: kernelSha1(image), ...image };
}
