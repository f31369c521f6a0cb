/** Samples an image. Weights are exact, where the hardware's have eight bits. */

import type { Addressing, Sampler } from '../../kernel/image.ts';
import { SimulationError } from '../errors.ts';
import { roundToEven } from '../rounding.ts';
import type { Colour, Pixels } from './pixels.ts';

const modulo = (value: number, size: number): number => value - Math.floor(value / size) * size;
const clampToEdge = (index: number, size: number): number => Math.min(Math.max(index, 0), size - 1);

/** From any pixel's index to one inside the image. With a border, those outside stay there. */
const ADDRESSING: Record<Addressing, (index: number, size: number) => number> = {
  none: (index) => index,
  clamp: (index) => index,
  clampToEdge,
  repeat: modulo,
  mirroredRepeat: (index, size) => Math.min(modulo(index, 2 * size), modulo(-1 - index, 2 * size)),
};

/** The sampler turns coordinates into fixed point, and a negative one above this becomes zero: inside the image. */
const SNAPS_TO_ZERO = -1 / 256;
const FAR = 2 ** 31;

const firstIndices = new Float64Array(3);
const fractions = new Float64Array(3);
const position = new Float64Array(3);
const texel: Colour = new Float64Array(4);

export function sample(image: Pixels, sampler: Sampler, coordinates: ArrayLike<number>, colour: Colour): void {
  const { dimensions, sizes } = image;
  const isLinear = sampler.filter === 'linear';
  if (isLinear && image.valueType !== 'float') {
    throw new SimulationError(`it filters ${image.name}, whose channels are integers; use the nearest pixel`);
  }
  const address = ADDRESSING[sampler.addressing];
  for (let axis = 0; axis < dimensions; axis++) {
    const scaled = sampler.normalized ? Math.fround(coordinates[axis] * sizes[axis]) : coordinates[axis];
    const finite = Math.min(Math.max(scaled || 0, -FAR), FAR);
    const at = isLinear
      ? finite - 0.5
      : sampler.addressing === 'clamp' && finite > SNAPS_TO_ZERO
        ? Math.max(finite, 0)
        : finite;
    firstIndices[axis] = Math.floor(at);
    fractions[axis] = isLinear ? at - firstIndices[axis] : 0;
  }
  if (dimensions < 3) position[dimensions] = clampToEdge(roundToEven(coordinates[dimensions] || 0), sizes[dimensions]);

  colour.fill(-0);
  for (let corner = 0; corner < (isLinear ? 1 << dimensions : 1); corner++) {
    let weight = 1;
    for (let axis = 0; axis < dimensions; axis++) {
      const step = (corner >> axis) & 1;
      weight *= step ? fractions[axis] : 1 - fractions[axis];
      position[axis] = address(firstIndices[axis] + step, sizes[axis]);
    }
    if (weight === 0) continue;
    image.read(position, texel);
    for (let channel = 0; channel < 4; channel++) colour[channel] += weight * texel[channel];
  }
}
