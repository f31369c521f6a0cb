/** The part of OpenCL 1.2 that we call. Every handle is a `void *`. */

import { check } from './status.ts';

export type Handle = bigint;

// biome-ignore format: a table
export const PROTOTYPES = {
  GetPlatformIDs: 'int (uint32_t, void *, _Out_ uint32_t *)',
  GetPlatformInfo: 'int (void *, uint32_t, size_t, void *, _Out_ size_t *)',
  GetDeviceIDs: 'int (void *, uint64_t, uint32_t, void *, _Out_ uint32_t *)',
  GetDeviceInfo: 'int (void *, uint32_t, size_t, void *, _Out_ size_t *)',
  CreateContext: 'void *(void *, uint32_t, void **, void *, void *, _Out_ int *)',
  CreateCommandQueue: 'void *(void *, void *, uint64_t, _Out_ int *)',
  CreateProgramWithSource: 'void *(void *, uint32_t, void **, size_t *, _Out_ int *)',
  CreateProgramWithBinary: 'void *(void *, uint32_t, void **, size_t *, void **, void *, _Out_ int *)',
  BuildProgram: 'int (void *, uint32_t, void **, const char *, void *, void *)',
  GetProgramBuildInfo: 'int (void *, void *, uint32_t, size_t, void *, _Out_ size_t *)',
  CreateKernel: 'void *(void *, const char *, _Out_ int *)',
  GetKernelWorkGroupInfo: 'int (void *, void *, uint32_t, size_t, void *, _Out_ size_t *)',
  SetKernelArg: 'int (void *, uint32_t, size_t, void *)',
  CreateBuffer: 'void *(void *, uint64_t, size_t, void *, _Out_ int *)',
  GetSupportedImageFormats: 'int (void *, uint64_t, uint32_t, uint32_t, void *, _Out_ uint32_t *)',
  CreateImage: 'void *(void *, uint64_t, void *, void *, void *, _Out_ int *)',
  CreateSampler: 'void *(void *, uint32_t, uint32_t, uint32_t, _Out_ int *)',
  EnqueueNDRangeKernel: 'int (void *, void *, uint32_t, size_t *, size_t *, size_t *, uint32_t, void *, _Out_ void **)',
  EnqueueReadBuffer: 'int (void *, void *, uint32_t, size_t, size_t, void *, uint32_t, void *, void *)',
  EnqueueWriteBuffer: 'int (void *, void *, uint32_t, size_t, size_t, void *, uint32_t, void *, void *)',
  EnqueueReadImage: 'int (void *, void *, uint32_t, size_t *, size_t *, size_t, size_t, void *, uint32_t, void *, void *)',
  WaitForEvents: 'int (uint32_t, void **)',
  GetEventProfilingInfo: 'int (void *, uint32_t, size_t, void *, _Out_ size_t *)',
  ReleaseEvent: 'int (void *)',
  ReleaseSampler: 'int (void *)',
  ReleaseMemObject: 'int (void *)',
  ReleaseKernel: 'int (void *)',
  ReleaseProgram: 'int (void *)',
  ReleaseCommandQueue: 'int (void *)',
  ReleaseContext: 'int (void *)',
} as const;

export interface Binding<Result> {
  (...args: unknown[]): Result;
  /** Makes the call on one of Node's worker threads. */
  later(...args: unknown[]): Promise<Result>;
}

export type OpenCl = { [Name in keyof typeof PROTOTYPES]: Binding<Name extends `Create${string}` ? Handle : number> };

/** Calls a function that returns a handle, and takes a place for its status last. */
export function create(binding: Binding<Handle>, action: string, ...args: unknown[]): Handle {
  const status = [0];
  const handle = binding(...args, status);
  check(status[0], action);
  return handle;
}

export async function createLater(binding: Binding<Handle>, action: string, ...args: unknown[]): Promise<Handle> {
  const status = [0];
  const handle = await binding.later(...args, status);
  check(status[0], action);
  return handle;
}

/** Calls a `clGet…Info`. The answer is empty when the driver does not know the question. */
export function query(binding: Binding<number>, ...question: unknown[]): Buffer {
  const size = [0];
  const answer = Buffer.alloc(binding(...question, 0, null, size) === 0 ? size[0] : 0);
  return answer.length > 0 && binding(...question, answer.length, answer, null) === 0 ? answer : Buffer.alloc(0);
}

export const asText = (answer: Buffer): string => answer.toString().split('\0')[0].trim();

export function asNumber(answer: Buffer): number {
  return answer.reduceRight((value, byte) => 256 * value + byte, 0);
}
