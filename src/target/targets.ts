import { badInput } from '../support/errors.ts';

export type Platform = 'tgl' | 'rkl' | 'dg1' | 'adl' | 'sg1' | 'rpl' | 'dg2' | 'mtl' | 'arl';

/** What a GPU can do. Code asks for a capability by name; only this table knows which GPU has it. */
export interface Target {
  readonly platform: Platform;
  /** The graphics version times ten. It names the instruction encoding and the default symbol prefix. */
  readonly verx10: 120 | 125;
  /** Memory goes through load/store-cache messages; otherwise through the data ports. */
  readonly hasLsc: boolean;
  /** Push data arrives in registers from r1 on; otherwise the code loads it itself. */
  readonly pushesRegisters: boolean;
  readonly maxThreadsPerGroup: number;
  readonly maxSharedBytes: number;
}

const GFX12: Omit<Target, 'platform'> = {
  verx10: 120,
  hasLsc: false,
  pushesRegisters: true,
  maxThreadsPerGroup: 64,
  maxSharedBytes: 64 * 1024,
};

const GFX125: Omit<Target, 'platform'> = {
  verx10: 125,
  hasLsc: true,
  pushesRegisters: false,
  maxThreadsPerGroup: 112,
  maxSharedBytes: 64 * 1024,
};

const TARGETS: Record<Platform, Target> = {
  tgl: { ...GFX12, platform: 'tgl' },
  rkl: { ...GFX12, platform: 'rkl' },
  dg1: { ...GFX12, platform: 'dg1' },
  adl: { ...GFX12, platform: 'adl' },
  sg1: { ...GFX12, platform: 'sg1' },
  rpl: { ...GFX12, platform: 'rpl' },
  dg2: { ...GFX125, platform: 'dg2' },
  mtl: { ...GFX125, platform: 'mtl' },
  arl: { ...GFX125, platform: 'arl' },
};

export const PLATFORMS: readonly Platform[] = Object.keys(TARGETS) as Platform[];

export function targetFor(platform: string): Target {
  const name = PLATFORMS.find((known) => known === String(platform).toLowerCase());
  if (!name) throw badInput(`unknown platform '${platform}'; choose one of ${PLATFORMS.join(', ')}`);
  return TARGETS[name];
}
