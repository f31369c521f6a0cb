/** `SAMPLER_STATE`, as far as OpenCL's samplers use it. */

import type { Addressing, Sampler } from '../../kernel/image.ts';
import { packFields, readFields } from './state-fields.ts';

export const SAMPLER_STATE_BYTES = 16;

const FIELDS = {
  minFilter: [0, 16, 14],
  magFilter: [0, 19, 17],
  addressZ: [3, 2, 0],
  addressY: [3, 5, 3],
  addressX: [3, 8, 6],
  countsPixels: [3, 10, 10],
} as const;

/** Intel's runtime gives `none` a border, too. */
const MODES: Record<Addressing, number> = { repeat: 0, mirroredRepeat: 1, clampToEdge: 2, clamp: 4, none: 4 };

export function encodeSampler({ normalized, addressing, filter }: Sampler): Uint8Array {
  const [mode, isLinear] = [MODES[addressing], Number(filter === 'linear')];
  return packFields(SAMPLER_STATE_BYTES, FIELDS, {
    minFilter: isLinear,
    magFilter: isLinear,
    countsPixels: Number(!normalized),
    addressX: mode,
    addressY: mode,
    addressZ: mode,
  });
}

/** Undefined for a state that no OpenCL sampler has. */
export function decodeSampler(bytes: Uint8Array): Sampler | undefined {
  const { minFilter, magFilter, addressX, addressY, addressZ, countsPixels } = readFields(bytes, FIELDS);
  const addressing = (Object.keys(MODES) as Addressing[]).find((each) => MODES[each] === addressX);
  if (!addressing || addressY !== addressX || addressZ !== addressX || minFilter !== magFilter || magFilter > 1) {
    return undefined;
  }
  return { normalized: !countsPixels, addressing, filter: magFilter ? 'linear' : 'nearest' };
}
