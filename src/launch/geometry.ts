/** Checks the sizes of a launch, and chooses those that it leaves open. */

import { MAX_VARIABLE_GROUP_SIZE } from '../kernel/abi.ts';
import { LaunchError } from './errors.ts';

export interface Sizes {
  /** Work-items in each of one to three dimensions. */
  global: readonly number[];
  /** The size of a work-group. By default the kernel's required size, or else one that divides `global`. */
  local?: readonly number[] | undefined;
  /** The first global id in each dimension. */
  offset?: readonly number[] | undefined;
}

/** What a kernel demands of its work-groups. */
export interface GroupRules {
  readonly requiredLocal: readonly number[] | undefined;
  /** The last group along an axis may be smaller than the others. */
  readonly allowsRaggedGroups: boolean;
  /** The code computes global ids in 32 bits. */
  readonly hasNarrowIds: boolean;
}

/** Each list has all three dimensions. */
export interface Geometry {
  dimensions: number;
  global: number[];
  local: number[];
  offset: number[];
  /** With the ragged groups. */
  groupCounts: number[];
}

/** A box of work-groups that have one size. Their ids run from `first` up to, and without, `end`. */
export interface GroupRange {
  local: number[];
  first: number[];
  end: number[];
}

const DEFAULT_GROUP_SIZE = MAX_VARIABLE_GROUP_SIZE / 2;

export const itemCount = ([x, y, z]: readonly number[]): number => x * y * z;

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

export function geometryOf(sizes: Sizes, { requiredLocal, allowsRaggedGroups, hasNarrowIds }: GroupRules): Geometry {
  if (typeof sizes !== 'object' || !sizes) throw new LaunchError('the second argument must be { global, args }');
  const global = threeOf('global', sizes.global, 0, 1);
  const local = threeOf('local', sizes.local ?? requiredLocal ?? defaultLocalSize(global), 1, 1);
  if (requiredLocal?.some((size, axis) => size !== local[axis])) {
    throw new LaunchError(`local is [${local}], but the kernel requires [${requiredLocal}]`);
  }
  if (!allowsRaggedGroups && global.some((items, axis) => items % local[axis] !== 0)) {
    throw new LaunchError(
      `global [${global}] is not a multiple of local [${local}]; ragged groups need abi=zebin and OpenCL C 2.0 or later`,
    );
  }
  const offset = threeOf('offset', sizes.offset ?? [0], 0, 0);
  if (hasNarrowIds && global.some((items, axis) => offset[axis] + items > 2 ** 32)) {
    throw new LaunchError(
      `offset [${offset}] plus global [${global}] is more than 2^32, and the global ids of a zebin kernel have 32 bits`,
    );
  }
  return {
    dimensions: sizes.global.length,
    global,
    local,
    offset,
    groupCounts: global.map((items, axis) => Math.ceil(items / local[axis])),
  };
}

/** The whole groups, and the ragged ones along each face, edge and corner: up to eight ranges, none of them empty. */
export function groupRanges({ global, local }: Geometry): GroupRange[] {
  let ranges: GroupRange[] = [{ local: [], first: [], end: [] }];
  for (const [axis, items] of global.entries()) {
    const whole = Math.floor(items / local[axis]);
    const parts = [
      [local[axis], 0, whole],
      [items % local[axis], whole, whole + 1],
    ].filter(([size, first, end]) => size > 0 && end > first);
    ranges = ranges.flatMap((range) =>
      parts.map(([size, first, end]) => ({
        local: [...range.local, size],
        first: [...range.first, first],
        end: [...range.end, end],
      })),
    );
  }
  return ranges;
}
