import type { Argument } from './arguments.ts';
import { LaunchError } from './errors.ts';
import type { Executable } from './executable.ts';

const MAX_SURFACE_BYTES = 2 ** 32;

/** Code that reaches a buffer through the binding table has offsets of 32 bits. */
export function checkReach({ bindings }: Executable, args: readonly Argument<{ byteLength: number }>[]): void {
  for (const [i, arg] of args.entries()) {
    if (arg.kind !== 'buffer' || !bindings.includes(i) || (arg.buffer?.byteLength ?? 0) <= MAX_SURFACE_BYTES) continue;
    throw new LaunchError(`argument ${arg.name} is larger than 4 GiB; compile the kernel with largeBuffers`);
  }
}
