import type { Platform } from '../hardware/targets.ts';

interface IntelGpu {
  /** Its PCI device ids, as four hexadecimal digits. */
  readonly ids: RegExp;
  /** Platforms whose zebins are right for it too. */
  readonly alsoRuns?: readonly Platform[];
}

/** The first row that matches counts. */
const INTEL_GPUS: Readonly<Record<Platform, IntelGpu>> = {
  tgl: { ids: /^9a/ },
  rkl: { ids: /^4c[89]/ },
  sg1: { ids: /^4907/, alsoRuns: ['dg1'] },
  dg1: { ids: /^490/, alsoRuns: ['sg1'] },
  adl: { ids: /^46/ },
  rpl: { ids: /^a7/, alsoRuns: ['adl'] },
  dg2: { ids: /^(4f8|56[9a-c])/ },
  arl: { ids: /^(7d(41|51|67|d1)|b640)/ },
  mtl: { ids: /^7d/ },
  lnl: { ids: /^64[2ab]0/ },
  bmg: { ids: /^e2[0-2]/ },
};

export function platformOfPciId(id: number): Platform | undefined {
  const digits = id.toString(16).padStart(4, '0');
  return (Object.keys(INTEL_GPUS) as Platform[]).find((platform) => INTEL_GPUS[platform].ids.test(digits));
}

/** The platforms whose code a GPU runs, its own first. */
export const platformsRunBy = (platform: Platform): Platform[] => [platform, ...(INTEL_GPUS[platform].alsoRuns ?? [])];
