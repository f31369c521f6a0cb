/** A kernel is plain data that anything may have made, so a launch checks each field that it goes on to read. */

import { PLATFORMS, type Target, targetFor } from '../hardware/targets.ts';
import { isLayout } from '../kernel/is-layout.ts';
import type { DeclaredArg } from './arguments.ts';
import { LaunchError } from './errors.ts';
import { IMAGE_KINDS } from './images.ts';

/** Mesa's `args_size` has 16 bits, and Intel's runtime takes less. */
export const MAX_PAYLOAD_BYTES: number = 2 ** 16;

export const isCount = (value: unknown, most: number = 2 ** 32 - 1): boolean =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;

export const isListOf = <T>(list: readonly T[], test: (item: T) => boolean): boolean =>
  Array.isArray(list) && Array.from(list).every(test);

export const isThreeCounts = (list: number[]): boolean => isListOf(list, (item) => isCount(item)) && list.length === 3;

export function isDeclaredArg(arg: DeclaredArg): boolean {
  if (!isCount(arg?.size, MAX_PAYLOAD_BYTES)) return false;
  const { name = '', type = '', addressSpace = 'private', layout, image } = arg;
  const isByValue = addressSpace === 'private';
  return (
    [name, type, addressSpace].every((text) => typeof text === 'string') &&
    (image ? IMAGE_KINDS.includes(image.kind) : isByValue || arg.size === 8) &&
    (!layout || (isLayout(layout) && (!isByValue || isCount(layout.size, MAX_PAYLOAD_BYTES))))
  );
}

/** Takes whether each field is sound, by its name. */
export function checkFields(fields: Record<string, boolean>): void {
  const [field] = Object.entries(fields).find(([, isSound]) => !isSound) ?? [];
  if (field) throw new LaunchError(`the kernel's ${field} is missing or out of range`);
}

export function checkPlatform(platform: unknown): Target {
  const known = PLATFORMS.find((each) => each === platform);
  if (!known) throw new LaunchError(`the kernel's platform must be one of ${PLATFORMS.join(', ')}`);
  return targetFor(known);
}
