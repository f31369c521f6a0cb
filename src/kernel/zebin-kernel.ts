import type { DebugInfo } from './debug-info.ts';
import type { KernelArg } from './kernel.ts';

/** A kernel in the format of Intel's OpenCL and Level Zero runtimes. It is plain data. */
export interface ZebinKernel {
  name: string;
  /** For several platforms, their names joined by commas. */
  platform: string;
  abi: 'zebin';
  /** What `clCreateProgramWithBinary` takes: an ELF file, or for several platforms an `ar` archive of them. */
  zebin: Uint8Array;
  /** Their `offset`s mean nothing here: the zebin says where each argument goes. */
  args: KernelArg[];
  /** Each is present when `emit` names it. The zebin itself never holds SPIR-V. */
  spirv?: Uint8Array;
  asm?: string;
  header?: string;
  /** Present when `emit` names `source`: OpenCL C for any driver, and the options to build it with. */
  source?: string;
  sourceOptions?: string;
  /** Present with the `debug` option: what the simulator needs to check and profile it, by platform. */
  debug?: Record<string, DebugInfo>;
}
