/** Checks the sizes of a launch, and chooses those that it leaves open. */

import type { Target } from '../hardware/targets.ts';
import { MAX_VARIABLE_GROUP_SIZE } from '../kernel/abi.ts';
import type { ProgData } from '../kernel/kernel.ts';
import { LaunchError } from '../sim/errors.ts';

export interface Sizes {
  /** Work-items in each of one to three dimensions. */
  global: readonly number[];
  /** The size of a work-group. By default the kernel's required size, or else one that divides `global`. */
  local?: readonly number[];
  /** The first global id in each dimension. */
  offset?: readonly number[];
}

/** Each list has all three dimensions. */
export interface Geometry {
  dimensions: number;
  groupCounts: number[];
  local: number[];
  offset: number[];
  groupSize: number;
  simd: number;
  programOffset: number;
}

const DEFAULT_GROUP_SIZE = MAX_VARIABLE_GROUP_SIZE / 2;

function threeOf(name: string, values: readonly number[], least: number, padding: number): number[] {
  const isValid = (value: number): boolean => Number.isInteger(value) && value >= least && value < 2 ** 32;
  if (!Array.isArray(values) || values.length < 1 || values.length > 3 || !Array.from(values).every(isValid)) {
    throw new LaunchError(`${name} must be an array of one to three integers, each at least ${least} and below 2^32`);
  }
  return [0, 1, 2].map((axis) => values[axis] ?? padding);
}

function defaultLocalSize(global: number[]): number[] {
  let room = DEFAULT_GROUP_SIZE;
  return global.map((items) => {
    let size = Math.max(Math.min(room, items), 1);
    while (items % size !== 0) size--;
    room = Math.floor(room / size);
    return size;
  });
}

/** The widest program that fits the group and does not spill, or else the narrowest that fits. */
function chooseProgram({ progMask, progSpilled }: ProgData, groupSize: number, target: Target): number {
  const fitting = [0, 1, 2].filter((n) => (progMask >> n) & 1 && groupSize <= (8 << n) * target.maxThreadsPerGroup);
  if (fitting.length === 0) throw new LaunchError(`a work-group of ${groupSize} items is too large for this kernel`);
  return fitting.findLast((n) => !((progSpilled >> n) & 1)) ?? fitting[0];
}

export function geometryOf(progData: ProgData, sizes: Sizes, target: Target): Geometry {
  if (typeof sizes !== 'object' || !sizes) throw new LaunchError('the second argument must be { global, args }');
  const global = threeOf('global', sizes.global, 0, 1);
  const required = progData.localSize[0] > 0 ? progData.localSize : undefined;
  const local = threeOf('local', sizes.local ?? required ?? defaultLocalSize(global), 1, 1);
  if (required?.some((size, axis) => size !== local[axis])) {
    throw new LaunchError(`local is [${local}], but the kernel requires [${required}]`);
  }
  if (global.some((items, axis) => items % local[axis] !== 0)) {
    throw new LaunchError(`global [${global}] is not a multiple of local [${local}]`);
  }
  const groupSize = local[0] * local[1] * local[2];
  const program = chooseProgram(progData, groupSize, target);
  return {
    dimensions: sizes.global.length,
    groupCounts: global.map((items, axis) => items / local[axis]),
    local,
    offset: threeOf('offset', sizes.offset ?? [0], 0, 0),
    groupSize,
    simd: 8 << program,
    programOffset: progData.progOffset[program],
  };
}
