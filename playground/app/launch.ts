/** How the page launches a kernel that it has never seen: one work-item for each pixel. */

import type { Kernel, KernelArg, ZebinKernel } from 'unplugin-clc';

export const WIDTH = 256;
export const HEIGHT = 192;

export type RunnableKernel = Omit<Kernel, 'nir'> | ZebinKernel;

export interface Launch {
  kernel: RunnableKernel;
  values: Record<string, number>;
}

export type Outcome = { pixels: Uint32Array; slots: number } | { error: string };

/** The arguments that the user sets. */
export function isAdjustable({ name, addressSpace, layout }: KernelArg): boolean {
  return addressSpace === 'private' && layout.kind === 'scalar' && name !== 'width' && name !== 'height';
}
