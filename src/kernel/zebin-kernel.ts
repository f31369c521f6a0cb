import type { KernelArg, OptionalFields } from './kernel.ts';

/** A kernel in the format of Intel's OpenCL and Level Zero runtimes. It is plain data. */
export interface ZebinKernel extends OptionalFields {
  name: string;
  /** For several platforms, their names joined by commas. */
  platform: string;
  abi: 'zebin';
  /** What `clCreateProgramWithBinary` takes: an ELF file without SPIR-V, or an `ar` archive of one for each platform. */
  zebin: Uint8Array;
  /** Their `offset`s mean nothing here: the zebin says where each argument goes. */
  args: KernelArg[];
}
