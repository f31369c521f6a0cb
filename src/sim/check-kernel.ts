/** A kernel is plain data that anything may have made, so a launch checks each field that it goes on to read. */

import { GRF_COUNT } from '../hardware/isa/operand.ts';
import { PLATFORMS, type Target, targetFor } from '../hardware/targets.ts';
import { isLayout } from '../kernel/is-layout.ts';
import { classOf } from '../launch/values.ts';
import { LaunchError } from './errors.ts';
import type { LaunchableKernel } from './push-data.ts';

/** Mesa's `args_size` has 16 bits. */
const MAX_PUSH_BYTES = 2 ** 16;

const isCount = (value: unknown, most = 2 ** 32 - 1): boolean =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;
const isListOf = <T>(list: readonly T[], test: (item: T) => boolean): boolean =>
  Array.isArray(list) && Array.from(list).every(test);
const isThreeCounts = (list: number[]): boolean => isListOf(list, (item) => isCount(item)) && list.length === 3;

function isArgument(arg: LaunchableKernel['args'][number], argsSize: number): boolean {
  if (!isCount(arg?.offset) || !isCount(arg.size, argsSize - arg.offset)) return false;
  const { name = '', type = '', addressSpace = 'private', layout } = arg;
  const isByValue = addressSpace === 'private';
  const hasText = [name, type, addressSpace].every((text) => typeof text === 'string');
  return (
    hasText &&
    (isByValue || arg.size === 8) &&
    (!layout || (isLayout(layout) && (!isByValue || isCount(layout.size, MAX_PUSH_BYTES))))
  );
}

function soundFields({ progData, argsSize, args, relocs }: LaunchableKernel, target: Target): Record<string, boolean> {
  const { perThread, crossThread } = progData.push ?? {};
  const pushableGrfs = target.pushesRegisters ? GRF_COUNT - 1 : Infinity;
  return {
    argsSize: isCount(argsSize, MAX_PUSH_BYTES),
    args: isCount(argsSize) && isListOf(args, (arg) => isArgument(arg, argsSize)),
    relocs: isListOf(relocs, (reloc) => isCount(reloc?.offset) && isCount(reloc.id) && Number.isInteger(reloc.delta)),
    'progData.programSize': isCount(progData.programSize),
    'progData.constDataOffset': isCount(progData.constDataOffset),
    'progData.constDataSize': isCount(progData.constDataSize),
    'progData.nrParams': isCount(progData.nrParams, MAX_PUSH_BYTES / 4),
    'progData.totalScratch': isCount(progData.totalScratch, target.maxScratchBytes),
    'progData.totalShared': isCount(progData.totalShared),
    'progData.localSize': isThreeCounts(progData.localSize),
    'progData.progOffset': isThreeCounts(progData.progOffset),
    'progData.progMask': isCount(progData.progMask, 7) && progData.progMask > 0,
    'progData.progSpilled': isCount(progData.progSpilled, 7),
    'progData.push':
      isCount(crossThread?.size, MAX_PUSH_BYTES) &&
      isCount(crossThread.regs) &&
      isCount(perThread?.regs, pushableGrfs - crossThread.regs),
  };
}

/** Returns the GPU that the kernel is for. */
export function checkKernel(kernel: LaunchableKernel): Target {
  if (!kernel?.progData || classOf(kernel.code) !== 'Uint8Array') {
    throw new LaunchError('the first argument must be a kernel with machine code (emit must include isa)');
  }
  if (!PLATFORMS.some((platform) => platform === kernel.platform)) {
    throw new LaunchError(`the kernel's platform must be one of ${PLATFORMS.join(', ')}`);
  }
  const target = targetFor(kernel.platform);
  const [field] = Object.entries(soundFields(kernel, target)).find(([, isSound]) => !isSound) ?? [];
  if (field) throw new LaunchError(`the kernel's ${field} is missing or out of range`);
  return target;
}
