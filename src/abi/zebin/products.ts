import type { Platform } from '../../hardware/targets.ts';

/** How Intel's runtime knows the GPUs of a platform. Each of these notes that a zebin has must match. */
export interface Product {
  readonly families: readonly number[];
  readonly core: number;
}

const [GEN12LP, XE_HPG, XE2_HPG] = [18, 0xc07, 0xc09];

export const PRODUCTS: Readonly<Record<Platform, Product>> = {
  tgl: { families: [29], core: GEN12LP },
  rkl: { families: [30], core: GEN12LP },
  dg1: { families: [1210], core: GEN12LP },
  sg1: { families: [1210], core: GEN12LP },
  adl: { families: [31, 32, 33], core: GEN12LP },
  rpl: { families: [31, 32], core: GEN12LP },
  dg2: { families: [1270], core: XE_HPG },
  mtl: { families: [1272], core: XE_HPG },
  arl: { families: [1272, 1273], core: XE_HPG },
  lnl: { families: [1275], core: XE2_HPG },
  bmg: { families: [1274], core: XE2_HPG },
};

/** What the runtime calls each family, as in the names of an archive's members. */
// biome-ignore format: a table
export const FAMILY_NAMES: Readonly<Record<number, string>> = {
  29: 'tgllp', 30: 'rkl', 31: 'adls', 32: 'adlp', 33: 'adln', 1210: 'dg1', 1270: 'dg2', 1272: 'mtl', 1273: 'arl',
  1274: 'bmg', 1275: 'lnl',
};
