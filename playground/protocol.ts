/** What the page and its server say to each other. */

import type { AbiName, Diagnostic, Kernel, ZebinKernel } from 'unplugin-clc';

export const COMPILE_PATH = '/compile';

/** What diagnostics call the typed source. */
export const DRAFT_NAME = 'kernel.cl';

export interface CompileRequest {
  source: string;
  platform: string;
  abi?: AbiName;
  simd?: 8 | 16 | 32;
  fp64?: boolean;
  debug?: boolean;
}

/** A line of the typed source, or of a header that it includes. */
export interface Place {
  file: string;
  line: number;
}

export interface Line {
  text: string;
  /** The line of the typed source that this comes from. */
  sourceLine?: number;
  /** In its place, for code from a header. */
  included?: Place;
}

export function originOf({ sourceLine, included }: Line): Place | undefined {
  return sourceLine === undefined ? included : { file: DRAFT_NAME, line: sourceLine };
}

export const STAGES = ['spirv', 'nir', 'assembly', 'header'] as const;
export type Stage = (typeof STAGES)[number];

export type RunnableKernel = Omit<Kernel, 'nir'> | ZebinKernel;

/** A kernel from a zebin file has no stages and no statistics. */
export interface CompiledView {
  kernel: RunnableKernel;
  stages?: Record<Stage, Line[]>;
  stats?: { simd: number; instructions: number; registers: number; spills: number };
}

export interface CompileResponse {
  /** Empty after an error. */
  kernels: CompiledView[];
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

/** JSON that can carry a `Uint8Array`. A kernel's `code` is a plain list of numbers. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (key, each) => {
    if (!(each instanceof Uint8Array)) return each;
    return key === 'code' ? [...each] : { $bytes: [...each] };
  });
}

export function fromJson(text: string): unknown {
  return JSON.parse(text, (key, each) => {
    const bytes = key === 'code' ? each : each?.$bytes;
    return Array.isArray(bytes) ? Uint8Array.from(bytes) : each;
  });
}
