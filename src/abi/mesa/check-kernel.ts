import type { Target } from '../../hardware/targets.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { DeclaredArg } from '../../launch/arguments.ts';
import {
  checkFields,
  checkPlatform,
  isCount,
  isDeclaredArg,
  isListOf,
  isThreeCounts,
  MAX_PAYLOAD_BYTES,
} from '../../launch/check-fields.ts';
import { LaunchError } from '../../launch/errors.ts';
import { classOf } from '../../launch/values.ts';

/** As much of a kernel as a launch needs. Arguments by name also need each argument's name and layout. */
export interface LaunchableKernel
  extends Pick<Kernel, 'platform' | 'code' | 'progData' | 'relocs' | 'argsSize' | 'debug'> {
  args: readonly DeclaredArg[];
}

function soundFields({ progData, argsSize, args, relocs }: LaunchableKernel, target: Target): Record<string, boolean> {
  const { perThread, crossThread } = progData.push ?? {};
  const pushableGrfs = target.pushesRegisters ? target.grfCount - 1 : Infinity;
  const isArgument = (arg: DeclaredArg): boolean => isDeclaredArg(arg) && isCount(arg.offset, argsSize - arg.size);
  return {
    argsSize: isCount(argsSize, MAX_PAYLOAD_BYTES),
    args: isCount(argsSize) && isListOf(args, isArgument),
    relocs: isListOf(relocs, (reloc) => isCount(reloc?.offset) && isCount(reloc.id) && Number.isInteger(reloc.delta)),
    'progData.programSize': isCount(progData.programSize),
    'progData.constDataOffset': isCount(progData.constDataOffset),
    'progData.constDataSize': isCount(progData.constDataSize),
    'progData.nrParams': isCount(progData.nrParams, MAX_PAYLOAD_BYTES / 4),
    'progData.totalScratch': isCount(progData.totalScratch, target.maxScratchBytes),
    'progData.totalShared': isCount(progData.totalShared),
    'progData.localSize': isThreeCounts(progData.localSize),
    'progData.progOffset': isThreeCounts(progData.progOffset),
    'progData.progMask': isCount(progData.progMask, 7) && progData.progMask > 0,
    'progData.progSpilled': isCount(progData.progSpilled, 7),
    'progData.push':
      isCount(crossThread?.size, MAX_PAYLOAD_BYTES) &&
      isCount(crossThread.regs) &&
      isCount(perThread?.regs, pushableGrfs - crossThread.regs),
  };
}

/** Checks each field that a launch goes on to read, and returns the GPU that the kernel is for. */
export function checkKernel(kernel: LaunchableKernel): Target {
  if (!kernel?.progData || classOf(kernel.code) !== 'Uint8Array') {
    throw new LaunchError('the first argument must be a kernel with machine code (emit must include isa)');
  }
  const target = checkPlatform(kernel.platform);
  checkFields(soundFields(kernel, target));
  return target;
}
