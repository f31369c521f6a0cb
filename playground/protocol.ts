/** What the page and its server say to each other. */

import type { Diagnostic, Kernel, ZebinKernel } from 'unplugin-clc';

export const COMPILE_PATH = '/compile';

export interface CompileRequest {
  source: string;
  platform: string;
  simd?: 8 | 16 | 32;
}

export interface Line {
  text: string;
  /** The line of the typed source that this comes from. */
  sourceLine?: number;
}

export type Stage = 'spirv' | 'nir' | 'assembly' | 'header';

export interface CompiledView {
  /** As JSON carries it: its code or its zebin travels apart, as numbers. */
  kernel: Omit<Kernel, 'code' | 'nir'> | Omit<ZebinKernel, 'zebin'>;
  bytes: number[];
  stages: Record<Stage, Line[]>;
  stats: { simd: number; instructions: number; registers: number; spills: number };
}

export interface CompileResponse {
  /** Empty after an error. */
  kernels: CompiledView[];
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

/** What diagnostics call the typed source. */
export const DRAFT_NAME = 'kernel.cl';
