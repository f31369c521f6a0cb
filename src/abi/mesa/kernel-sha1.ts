import { createHash } from 'node:crypto';
import type { Kernel, ProgData } from '../../kernel/kernel.ts';

/** The parts of a kernel that `struct brw_kernel` holds. */
export type KernelImage = Pick<Kernel, 'code' | 'argsSize' | 'relocs' | 'progData'> & {
  args: { offset: number; size: number }[];
};

const MESA_SHADER_COMPUTE = 5;
const PROG_DATA_BYTES = 176;

/** `struct brw_cs_prog_data` as a 64-bit little-endian host lays it out, with null pointers. */
function progDataBytes(data: ProgData, relocCount: number): Buffer {
  const bytes = Buffer.alloc(PROG_DATA_BYTES);
  const put = (offset: number, ...dwords: number[]): void => {
    for (const [i, dword] of dwords.entries()) bytes.writeUInt32LE(dword, offset + 4 * i);
  };
  put(16, data.nrParams, MESA_SHADER_COMPUTE);
  put(36, data.curbReadLength, data.totalScratch, data.totalShared, data.programSize);
  put(52, data.constDataSize, data.constDataOffset, relocCount);
  bytes[96] = Number(data.usesAtomicLoadStore);
  put(104, ...data.localSize, ...data.progOffset, data.progMask, data.progSpilled);
  bytes[136] = Number(data.usesBarrier);
  bytes[137] = Number(data.usesNumWorkGroups);
  const { crossThread, perThread } = data.push;
  put(144, ...[crossThread, perThread].flatMap(({ dwords, regs, size }) => [dwords, regs, size]));
  return bytes;
}

/** The hash that Mesa 24.1's `intel_clc` gives the same kernel. Drivers key their pipeline caches on it. */
export function kernelSha1({ code, argsSize, args, relocs, progData }: KernelImage): string {
  const relocWords = relocs.flatMap(({ id, type, offset, delta }) => [id, type === 'u32' ? 0 : 1, offset, delta]);
  return createHash('sha1')
    .update(Uint32Array.from(relocWords))
    .update(progDataBytes(progData, relocs.length))
    .update(Uint16Array.of(argsSize, args.length, ...args.flatMap(({ offset, size }) => [offset, size])))
    .update(code)
    .digest('hex');
}
