/** The launch and the input of a seed, which stay the same while its source shrinks. */

import { seededRandom } from '../../src/sim/random.ts';
import { times } from './syntax.ts';

export const INPUT_BYTES = 1024;
/** Each work-item owns this many bytes of the output. The first such block belongs to all, for atomics. */
export const OWN_BYTES = 64;
export const SIGNATURE = 'global uint *out, global const uint *in, local uint *lent, uint a, short c, long b, uchar4 d';

const LOCAL_SIZES = [[1], [5], [8], [12], [16], [20], [32], [33], [40], [6, 3], [8, 2], [4, 2, 3]];

export function launchOf(seed) {
  const random = seededRandom(~seed);
  const local = LOCAL_SIZES[random(LOCAL_SIZES.length)];
  const groupSize = local.reduce((product, size) => product * size);
  const dword = () => [random(2 ** 32), random(2 ** 32), random(2 ** 32), random(9), -random(9), 2 ** 31][random(6)];
  const dwords = (count) => Uint32Array.from(times(count, dword));
  return {
    seed,
    global: [2 * local[0], ...local.slice(1)],
    local,
    groupSize,
    outputDwords: ((2 * groupSize + 1) * OWN_BYTES) / 4,
    /** All but the first, which is the output. */
    args: [
      { buffer: dwords(INPUT_BYTES / 4) },
      { local: 4 * groupSize },
      ...[dwords(1), Uint16Array.of(dword()), dwords(2), dwords(1)].map((bytes) => ({ bytes })),
    ],
  };
}
