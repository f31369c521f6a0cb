import { decodeComputeWalker, decodeGpgpuWalker, type WalkerDecoder } from './walkers.ts';

/** One real product of each platform, as the kernel driver would report it. */
export interface VirtualDevice {
  platform: string;
  pciId: number;
  revision: number;
  subslices: number;
  eusPerSubslice: number;
  hasComputeEngine: boolean;
  isDiscrete: boolean;
  /** Debian 12's runtime does not know it. */
  needsCurrentRuntime: boolean;
  decodeWalker: WalkerDecoder;
  /** Of each of the four that a walker writes. */
  timestampBytes: number;
}

const GFX12 = {
  subslices: 2,
  eusPerSubslice: 16,
  hasComputeEngine: false,
  isDiscrete: false,
  needsCurrentRuntime: false,
  decodeWalker: decodeGpgpuWalker,
  timestampBytes: 4,
};

const GFX125 = { ...GFX12, subslices: 8, hasComputeEngine: true, decodeWalker: decodeComputeWalker };
const XE2 = { ...GFX125, eusPerSubslice: 8, needsCurrentRuntime: true, timestampBytes: 8 };

export const DEVICES: VirtualDevice[] = [
  { ...GFX12, platform: 'tgl', pciId: 0x9a49, revision: 1, subslices: 6 },
  { ...GFX12, platform: 'rkl', pciId: 0x4c8a, revision: 1 },
  { ...GFX12, platform: 'dg1', pciId: 0x4905, revision: 1, subslices: 6, isDiscrete: true },
  { ...GFX12, platform: 'sg1', pciId: 0x4907, revision: 1, subslices: 6, isDiscrete: true },
  { ...GFX12, platform: 'adl', pciId: 0x46a6, revision: 12, subslices: 6 },
  { ...GFX12, platform: 'rpl', pciId: 0xa780, revision: 4 },
  { ...GFX125, platform: 'dg2', pciId: 0x56a0, revision: 8, subslices: 32, isDiscrete: true },
  { ...GFX125, platform: 'mtl', pciId: 0x7d55, revision: 8, needsCurrentRuntime: true },
  { ...GFX125, platform: 'arl', pciId: 0x7d51, revision: 3, needsCurrentRuntime: true },
  { ...XE2, platform: 'lnl', pciId: 0x64a0, revision: 4 },
  { ...XE2, platform: 'bmg', pciId: 0xe20b, revision: 0, subslices: 20, isDiscrete: true },
];
