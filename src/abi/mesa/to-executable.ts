/** How a kernel of Mesa's ABI is launched. docs/abi.md describes it. */

import type { Target } from '../../hardware/targets.ts';
import { POINTER_TAG } from '../../kernel/abi.ts';
import type { ProgData, Reloc } from '../../kernel/kernel.ts';
import { BUFFER_ALIGNMENT } from '../../launch/address-space.ts';
import type { DeclaredArg } from '../../launch/arguments.ts';
import { LaunchError } from '../../launch/errors.ts';
import type { Executable, Relocation, Slot, ThreadStart } from '../../launch/executable.ts';
import { checkKernel, type LaunchableKernel } from './check-kernel.ts';
import { PUSH, RELOC } from './push-layout.ts';

const SYSTEM_VALUES: Slot[] = [
  { holds: 'size', of: 'groupCounts', offset: PUSH.groupCounts, size: 12, elementBytes: 4 },
  { holds: 'size', of: 'local', offset: PUSH.localSize, size: 6, elementBytes: 2 },
  { holds: 'size', of: 'dimensions', offset: PUSH.workDim, size: 2, elementBytes: 2 },
  { holds: 'size', of: 'offset', offset: PUSH.globalOffset, size: 12, elementBytes: 4 },
];

/** A relocated `mov` has its immediate in its last dword. */
const IMMEDIATE_OFFSET = 12;

function relocationOf({ id, type, offset, delta }: Reloc): Relocation {
  if (id !== RELOC.constDataLow && id !== RELOC.constDataHigh) throw new LaunchError(`unknown relocation ${id}`);
  const isLow = id === RELOC.constDataLow;
  return {
    segment: 'code',
    offset: offset + (type === 'movImm' ? IMMEDIATE_OFFSET : 0),
    part: isLow ? 'low' : 'high',
    target: 'constants',
    addend: BigInt(delta) << (isLow ? 0n : 32n),
  };
}

/** A type's alignment divides its size. */
function localAlignmentOf({ layout }: DeclaredArg): number {
  return layout?.size ? Math.min(Math.max(layout.size & -layout.size, 16), BUFFER_ALIGNMENT) : BUFFER_ALIGNMENT;
}

function startThreads({ push, nrParams }: ProgData, target: Target, payload: Uint8Array): ThreadStart {
  const pushedBytes = target.pushesRegisters ? (push.crossThread.regs + push.perThread.regs) * target.grfBytes : 0;
  const registers = (thread: number): Uint8Array => {
    const bytes = new Uint8Array(pushedBytes);
    bytes.set(payload.subarray(0, pushedBytes));
    if (push.perThread.regs > 0) new Uint32Array(bytes.buffer)[nrParams - 1] = thread;
    return bytes;
  };
  return { skippedBytes: 0, registers, indirectData: payload };
}

export function toExecutable(kernel: LaunchableKernel): Executable {
  const target = checkKernel(kernel);
  const { code, progData, args } = kernel;
  const { constDataOffset, constDataSize, progMask, progSpilled, progOffset } = progData;
  const argumentSlot = ({ offset, size }: DeclaredArg, arg: number): Slot => ({
    holds: 'argument',
    arg,
    sourceOffset: 0,
    offset: PUSH.args + offset,
    size,
  });
  return {
    target,
    args,
    requiredLocal: progData.localSize[0] > 0 ? progData.localSize : undefined,
    allowsRaggedGroups: false,
    hasNarrowIds: false,
    code: code.subarray(0, constDataSize > 0 ? constDataOffset : progData.programSize),
    programs: [0, 1, 2]
      .filter((n) => (progMask >> n) & 1)
      .map((n) => ({ simd: 8 << n, entry: progOffset[n], spills: ((progSpilled >> n) & 1) === 1 })),
    data: { constants: code.subarray(constDataOffset, constDataOffset + constDataSize) },
    dataAlignment: BUFFER_ALIGNMENT,
    relocations: kernel.relocs.map(relocationOf),
    payloadBytes: Math.max(PUSH.args + kernel.argsSize, progData.push.crossThread.size),
    slots: [...SYSTEM_VALUES, ...args.map(argumentSlot)],
    bindings: [],
    samplers: [],
    localArguments: {
      firstOffset: progData.totalShared,
      alignments: args.map(localAlignmentOf),
      tag: BigInt(POINTER_TAG.local) << 62n,
    },
    sharedBytes: progData.totalShared,
    scratchBytesPerThread: progData.totalScratch,
    privateBytesPerThread: 0,
    hasBarrier: progData.usesBarrier !== false,
    startThreads: (payload) => startThreads(progData, target, payload),
  };
}
