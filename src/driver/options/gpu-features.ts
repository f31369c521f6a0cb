/** What a build may use of the GPUs that it is for. */

import { targetFor } from '../../hardware/targets.ts';
import type { AbiName } from '../../kernel/abi.ts';
import { CONTAINERS } from '../containers.ts';

interface Wanted {
  abi?: AbiName;
  platform?: string;
  flags?: readonly string[];
}

/** Intel's options, and whether each asks for 256 registers or forbids them. */
const REGISTER_FLAGS = new Map([
  ['-cl-intel-256-GRF-per-thread', true],
  ['-cl-intel-128-GRF-per-thread', false],
  ['-cl-intel-enable-auto-large-GRF-mode', undefined],
]);

const targetsOf = ({ platform }: Wanted) => platform?.split(',').map(targetFor) ?? [];

/** One module serves all the platforms, so source is told of the matrix unit only if each has it. */
export function offersMatrixUnit(wanted: Wanted): boolean {
  const { abi, platform } = wanted;
  return (
    !!abi && !!platform && CONTAINERS[abi].runtimeFeatures && targetsOf(wanted).every((each) => each.hasMatrixUnit)
  );
}

export const asksForLargeFile = ({ flags = [] }: Wanted): boolean | undefined =>
  REGISTER_FLAGS.get(flags.findLast((flag) => REGISTER_FLAGS.has(flag)) ?? '');

/** Options for the registers stay only where they cannot be honoured, so that the front end warns of them. */
export function frontendFlags(wanted: Wanted): readonly string[] {
  const { abi, flags = [] } = wanted;
  const isHonoured = abi && CONTAINERS[abi].runtimeFeatures && targetsOf(wanted).some((each) => each.largeFile);
  return isHonoured ? flags.filter((flag) => !REGISTER_FLAGS.has(flag)) : flags;
}
