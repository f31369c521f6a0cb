/**
 * Where a register is live: ascending, disjoint pairs of a start and an end (exclusive). Instruction `i` of the program
 * reads at `2i` and writes at `2i + 1`.
 */
export type LiveRange = number[];

/** The index of the first pair that ends after `position`. */
function firstAfter(range: LiveRange, position: number): number {
  let low = 0;
  let high = range.length >> 1;
  if (high === 0 || range[range.length - 1] <= position) return range.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (range[2 * middle + 1] > position) high = middle;
    else low = middle + 1;
  }
  return 2 * low;
}

export function covers(range: LiveRange, position: number): boolean {
  const at = firstAfter(range, position);
  return at < range.length && range[at] <= position;
}

export function overlaps(a: LiveRange, b: LiveRange): boolean {
  if (a.length > b.length) return overlaps(b, a);
  for (let i = 0; i < a.length; i += 2) {
    const at = firstAfter(b, a[i]);
    if (at < b.length && b[at] < a[i + 1]) return true;
  }
  return false;
}

export function addInterval(range: LiveRange, start: number, end: number): void {
  const first = firstAfter(range, start - 1);
  if (first === range.length) {
    range.push(start, end);
    return;
  }
  let last = first;
  while (last < range.length && range[last] <= end) last += 2;
  if (last === first) range.splice(first, 0, start, end);
  else range.splice(first, last - first, Math.min(start, range[first]), Math.max(end, range[last - 1]));
}

export function addRange(range: LiveRange, other: LiveRange): void {
  for (let i = 0; i < other.length; i += 2) addInterval(range, other[i], other[i + 1]);
}
