/** The launch and the input of a seed, which stay the same while its source shrinks. */

import { seededRandom } from '../../src/sim/random.ts';
import { times } from './syntax.ts';

export const INPUT_BYTES = 1024;
/** Each work-item owns this many bytes of the output. The first such block belongs to all, for atomics. */
export const OWN_BYTES = 64;
/** Stands among the arguments for the output buffer, passed again. */
export const OUTPUT = { buffer: new Uint32Array(1) };

const LOCAL_SIZES = [[1], [5], [8], [12], [16], [20], [32], [33], [40], [6, 3], [8, 2], [4, 2, 3]];

/** Each parameter after `out`, with its argument. New ones go last, so that saved kernels keep their launch. */
function parametersOf(random, groupSize) {
  const dword = () => [random(2 ** 32), random(2 ** 32), random(2 ** 32), random(9), -random(9), 2 ** 31][random(6)];
  const values = (Type, count = 1, make = dword) => ({ bytes: Type.from(times(count, make)) });
  const real = () => (random(2 ** 30) - 2 ** 29 + 0.5) / 2 ** random(28);
  return {
    'global const uint *in': { buffer: values(Uint32Array, INPUT_BYTES / 4).bytes },
    'local uint *lent': { local: 4 * groupSize },
    'uint a': values(Uint32Array),
    'short c': values(Uint16Array),
    'long b': values(Uint32Array, 2),
    'uchar4 d': values(Uint32Array),
    'char i8': values(Uint8Array),
    'uchar u8': values(Uint8Array),
    'ushort u16': values(Uint16Array),
    'int s32': values(Uint32Array),
    // From 0.5 to 8.
    'Half f16': values(Uint16Array, 1, () => 0x3800 + random(0x1000)),
    'float f32': values(Float32Array, 1, real),
    'ulong u64': values(Uint32Array, 2),
    'double f64': values(Float64Array, 1, real),
    'short2 pair': values(Uint16Array, 2),
    'Settings settings': values(Uint32Array, 3),
    'global uint *twin': OUTPUT,
    'global const uint *view': OUTPUT,
  };
}

export function launchOf(seed) {
  const random = seededRandom(~seed);
  const local = LOCAL_SIZES[random(LOCAL_SIZES.length)];
  const groupSize = local.reduce((product, size) => product * size);
  const parameters = parametersOf(random, groupSize);
  return {
    seed,
    global: [2 * local[0], ...local.slice(1)],
    local,
    groupSize,
    outputDwords: ((2 * groupSize + 1) * OWN_BYTES) / 4,
    signature: ['global uint *out', ...Object.keys(parameters)].join(', '),
    /** All but the first, which is the output. */
    args: Object.values(parameters),
  };
}
