import { badInput } from '../support/errors.ts';
import { DG1, GFX12 } from './gpus/gfx12.ts';
import { ARL, DG2, MTL } from './gpus/gfx125.ts';
import type { Gpu } from './gpus/gpu.ts';
import { XE2 } from './gpus/xe2.ts';

export type Platform = 'tgl' | 'rkl' | 'dg1' | 'adl' | 'sg1' | 'rpl' | 'dg2' | 'mtl' | 'arl' | 'lnl' | 'bmg';

export interface Target extends Gpu {
  readonly platform: Platform;
}

// biome-ignore format: a table
const GPUS: Record<Platform, Gpu> = {
  tgl: GFX12, rkl: GFX12, dg1: DG1, adl: GFX12, sg1: DG1, rpl: GFX12,
  dg2: DG2, mtl: MTL, arl: ARL,
  lnl: XE2, bmg: XE2,
};

export const PLATFORMS: readonly Platform[] = Object.keys(GPUS) as Platform[];

const TARGETS = new Map<string, Target>(PLATFORMS.map((platform) => [platform, { ...GPUS[platform], platform }]));

const LARGE_TARGETS = new Map<Platform, Target>(
  [...TARGETS.values()].flatMap((each) => (each.largeFile ? [[each.platform, { ...each, ...each.largeFile }]] : [])),
);

/** The same GPU, as a kernel with 256 registers sees it. */
export const withLargeFile = ({ platform }: Target): Target | undefined => LARGE_TARGETS.get(platform);

export function maxThreadsAt(simd: number, { maxThreadsPerGroup, maxNarrowGroupSize }: Target): number {
  return simd < 32 ? Math.min(maxThreadsPerGroup, maxNarrowGroupSize / simd) : maxThreadsPerGroup;
}

export function checkScratch(bytesPerThread: number, { platform, maxScratchBytes }: Target): void {
  if (bytesPerThread <= maxScratchBytes) return;
  throw badInput(
    `scratch limit exceeded: ${bytesPerThread} bytes per thread, and the most is ${maxScratchBytes} on ${platform}`,
  );
}

export function targetFor(platform: string): Target {
  const target = TARGETS.get(String(platform).toLowerCase());
  if (!target) throw badInput(`unknown platform '${platform}'; choose one of ${PLATFORMS.join(', ')}`);
  return target;
}
