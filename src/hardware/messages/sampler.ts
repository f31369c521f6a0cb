/** The sampler's descriptors. */

import { BTI, indexOf } from './data-port.ts';
import {
  bitsOf,
  HAS_HEADER,
  SAMPLER_PARAMETERS,
  type Sample,
  type Sent,
  SFID,
  type SharedFunction,
} from './message.ts';

const TYPES: Record<Sample['op'], number> = { sampleLod: 2, loadLod: 7, size: 10, sample: 24, load: 26 };
const MAX_PAYLOAD_GRFS = 11;

export const FLUSH_SAMPLER: SharedFunction = [SFID.sampler, HAS_HEADER | (3 << 17) | (31 << 12)];

/** The SIMD mode counts the registers of one parameter. */
export function describeSample(message: Sample, componentGrfs: number): SharedFunction | undefined {
  const { op, surface, sampler, parameters, channels, hasHeader } = message;
  const isWithin = (value: number, least: number, most: number) =>
    Number.isInteger(value) && value >= least && value <= most;
  const isSound =
    isWithin(componentGrfs, 1, 2) &&
    isWithin(parameters, 1, Math.min(SAMPLER_PARAMETERS[op].length, MAX_PAYLOAD_GRFS / componentGrfs)) &&
    isWithin(channels, 1, 4) &&
    isWithin(sampler, 0, 15);
  const control = (hasHeader ? HAS_HEADER : 0) | (componentGrfs << 17) | (TYPES[op] << 12) | (sampler << 8);
  return isSound ? [SFID.sampler, control | indexOf(surface)] : undefined;
}

export function parseSample({ descriptor, payloadGrfs, responseGrfs, componentGrfs }: Sent): Sample | undefined {
  const op = (Object.keys(TYPES) as Sample['op'][]).find((each) => TYPES[each] === bitsOf(descriptor, 16, 12));
  const [index, headerGrfs] = [bitsOf(descriptor, 7, 0), bitsOf(descriptor, 19, 19)];
  if (!op) return undefined;
  return {
    kind: 'sample',
    op,
    surface: index === BTI.bindless ? 'bindless' : index,
    sampler: bitsOf(descriptor, 11, 8),
    parameters: (payloadGrfs - headerGrfs) / componentGrfs,
    channels: responseGrfs / componentGrfs,
    ...(headerGrfs === 1 && { hasHeader: true }),
  };
}
