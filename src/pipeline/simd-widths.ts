import { checkScratch, maxThreadsAt, type Target } from '../hardware/targets.ts';
import { MAX_VARIABLE_GROUP_SIZE, type SimdWidth } from '../kernel/abi.ts';
import type { ShaderInfo } from '../nir/shader.ts';
import { badInput } from '../support/errors.ts';

/** For the thread's header and payload. The estimate runs high, so no more is set aside. */
const RESERVED_GRFS = 3;

/** The largest group that the kernel must be able to run in. */
export const groupSizeOf = ({ workgroupSize }: ShaderInfo): number =>
  workgroupSize.reduce((product, size) => product * size) || MAX_VARIABLE_GROUP_SIZE;

/** The widths that a kernel may use, widest first. A wider one shares each uniform instruction among more lanes. */
export function simdWidths(info: ShaderInfo, target: Target, requested: SimdWidth | undefined): SimdWidth[] {
  if (requested && info.subgroupSize && requested !== info.subgroupSize) {
    throw badInput(`simd=${requested} contradicts the kernel's required sub-group size of ${info.subgroupSize}`);
  }
  const fixed = requested ?? info.subgroupSize;
  if (fixed && !target.simdWidths.some((simd) => simd === fixed)) {
    const what = info.subgroupSize ? `the kernel requires a sub-group size of ${fixed}` : `simd=${fixed} was asked for`;
    throw badInput(`${what}, but a thread on ${target.platform} has ${target.simdWidths.join(' or ')} lanes`);
  }
  const items = groupSizeOf(info);
  const threads = (simd: number): number => Math.ceil(items / simd);

  const launchable = target.simdWidths
    .toReversed()
    .filter((simd) => (!fixed || simd === fixed) && threads(simd) <= maxThreadsAt(simd, target));
  if (launchable.length === 0) {
    const most = `${target.platform} has at most ${maxThreadsAt(fixed, target)}${target.grfCount > 128 ? ` with ${target.grfCount} registers` : ''}`;
    throw badInput(`a work-group of ${items} work-items needs ${threads(fixed)} threads at SIMD${fixed}, and ${most}`);
  }
  const narrowest = launchable[launchable.length - 1];
  checkScratch(narrowest * info.scratchSize, target);
  const fitting = launchable.filter((simd) => simd * info.scratchSize <= target.maxScratchBytes);
  // A width is not worth its idle lanes when they add more than an eighth.
  return fitting.filter((simd) => threads(simd) * simd <= threads(narrowest) * narrowest * 1.125);
}

/** Whether `pressure` dwords per lane are likely to fit in registers. */
export const fitsInRegisters = (pressure: number, simd: SimdWidth, { grfCount, grfDwords }: Target): boolean =>
  pressure * simd <= (grfCount - RESERVED_GRFS) * grfDwords;
