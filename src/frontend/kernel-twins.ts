/**
 * Clang puts a kernel's body into a twin, for other kernels to call, and makes the kernel itself a call to that. LLVM
 * would inline the twin, and optimise and print the body twice. So we keep the call, and read the twin as the kernel.
 */

import { KERNEL_TWIN } from '../spirv/kernel-notes.ts';
import type { LlvmFunction, LlvmModule } from './llvm/ir.ts';

const KERNEL_HEAD = /\b(?:__)?kernel\b[^;{}]{0,400}?\bvoid\s+(\w+)\s*\(/g;

/** LLVM's options that keep the calls. A kernel that this misses, as one made by a macro, only takes longer. */
export function keepTwinsApart(source: string): string[] {
  const names = new Set(Array.from(source.matchAll(KERNEL_HEAD), ([, name]) => name));
  return [...names].map((name) => `-force-attribute=${KERNEL_TWIN}${name}:noinline`);
}

const signatureOf = ({ parameters }: LlvmFunction): string =>
  parameters.map(({ name, type, byValue }) => `${name} ${type.key} ${byValue?.key}`).join();

export function adoptTwinBodies({ functions }: LlvmModule): void {
  for (const kernel of functions.values()) {
    const twin = functions.get(KERNEL_TWIN + kernel.name);
    if (kernel.isKernel && twin?.readBody && signatureOf(twin) === signatureOf(kernel))
      functions.set(kernel.name, { ...kernel, readBody: twin.readBody });
  }
}
