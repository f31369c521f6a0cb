import type { PackedArgsOf } from '../../kernel/typed-kernel.ts';
import { checkArguments } from '../../launch/arguments.ts';
import { LaunchError } from '../../launch/errors.ts';
import type { Resource } from '../../launch/executable.ts';
import { geometryOf, type Sizes } from '../../launch/geometry.ts';
import { buildPayload, type Payload } from '../../launch/payload.ts';
import { chooseProgram } from '../../launch/prepare-launch.ts';
import { writeInteger } from '../../launch/values.ts';
import type { LaunchableKernel } from './check-kernel.ts';
import { toExecutable } from './to-executable.ts';

export type PushData = Payload;

function checkAddress(value: unknown, name: string): bigint {
  const view = new DataView(new ArrayBuffer(8));
  writeInteger(view, 0, 8, value, name);
  return view.getBigUint64(0, true);
}

/** Builds the push data for a launch on a real GPU. Each buffer is given as its GPU address. */
export function packArgs<K extends LaunchableKernel>(
  kernel: K,
  launch: Sizes & { args: NoInfer<PackedArgsOf<K>> },
): PushData {
  if (Object(kernel) === kernel && 'zebin' in kernel) {
    throw new LaunchError("packArgs is for abi=mesa; a zebin's payload is built by the runtime that loads it");
  }
  const executable = toExecutable(kernel);
  const geometry = geometryOf(launch, executable);
  chooseProgram(executable, geometry.local);
  const args = checkArguments(executable.args, launch.args, checkAddress);
  const addressOf = (resource: Resource): bigint => {
    const arg = args[resource as number];
    return (arg.kind === 'buffer' && arg.buffer) || 0n;
  };
  return buildPayload(executable, geometry, geometry.local, args, { addressOf });
}
