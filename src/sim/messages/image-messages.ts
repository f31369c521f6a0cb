/** Performs the messages to images: typed reads and writes, and those of the sampler. */

import { channelsIn, SAMPLER_PARAMETERS, type Sample, type TypedAccess } from '../../hardware/messages/message.ts';
import { SimulationError } from '../errors.ts';
import { I32 } from '../registers.ts';
import { floatFromBits } from '../rounding.ts';
import type { Thread } from '../thread.ts';
import { sample } from './filter.ts';
import { lowestLane, type PayloadLayout, type Performer } from './performer.ts';
import type { Colour, Pixels } from './pixels.ts';

const position = new Float64Array(3);
const colour: Colour = new Float64Array(4);

function respond({ responseAt, componentDwords }: PayloadLayout, lane: number, dwords: number[]): void {
  if (responseAt >= 0) for (const [i, dword] of dwords.entries()) I32[responseAt + i * componentDwords + lane] = dword;
}

export class TypedMessage implements Performer {
  private readonly message: TypedAccess;
  private readonly layout: PayloadLayout;
  private readonly channels: number[];

  constructor(message: TypedAccess, layout: PayloadLayout) {
    this.message = message;
    this.layout = layout;
    this.channels = channelsIn(message.channelMask);
  }

  perform({ group }: Thread, payload: Int32Array, enabled: number, handle: number): void {
    const { message, layout, channels } = this;
    const { componentDwords, dataAt } = layout;
    const image = group.surfaces.image(message.surface, handle);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      for (let axis = 0; axis < 3; axis++)
        position[axis] = axis < message.coordinates ? payload[axis * componentDwords + lane] : 0;
      if (message.kind === 'readImage') {
        image.read(position, colour);
        respond(
          layout,
          lane,
          channels.map((channel) => image.toRegister(colour[channel])),
        );
      } else {
        for (const [i, channel] of channels.entries())
          colour[channel] = image.fromRegister(payload[dataAt + i * componentDwords + lane]);
        image.write(position, colour, message.channelMask);
      }
    }
  }
}

/** Images have one level of detail. An axis that the image lacks has the size 0. */
function sizesOf({ sizes, dimensions, surface }: Pixels): number[] {
  return [...sizes.map((size, axis) => (axis < dimensions + Number(surface.isArray) ? size : 0)), 1];
}

export class SamplerMessage implements Performer {
  private readonly message: Sample;
  private readonly layout: PayloadLayout;
  /** Where `u`, `v` and `r` are in the payload, or -1. */
  private readonly coordinatesAt: number[];
  private readonly filters: boolean;

  constructor(message: Sample, layout: PayloadLayout) {
    const parameters: readonly string[] = SAMPLER_PARAMETERS[message.op].slice(0, message.parameters);
    this.message = message;
    this.layout = layout;
    this.coordinatesAt = ['u', 'v', 'r'].map((name) =>
      parameters.includes(name) ? layout.addressAt + parameters.indexOf(name) * layout.componentDwords : -1,
    );
    this.filters = message.op === 'sample' || message.op === 'sampleLod';
  }

  perform({ group }: Thread, payload: Int32Array, enabled: number, handle: number): void {
    const { message, coordinatesAt, filters } = this;
    const image = group.surfaces.image(message.surface, handle);
    const channels = this.returnedChannels(payload);
    const tableOffset = message.hasHeader && (payload[3] & ~31) >>> 0;
    const sampler = filters ? group.surfaces.sampler(message.sampler, tableOffset) : undefined;
    if (sampler && image.surface.shape === '1dBuffer') throw new SimulationError(`${image.name} cannot take a sampler`);
    for (let rest = enabled; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      for (let axis = 0; axis < 3; axis++) {
        const bits = coordinatesAt[axis] < 0 ? 0 : payload[coordinatesAt[axis] + lane];
        position[axis] = filters ? floatFromBits(bits) : bits;
      }
      if (sampler) sample(image, sampler, position, colour);
      else image.read(position, colour);
      const dwordOf = (channel: number): number =>
        message.op === 'size' ? sizesOf(image)[channel] : image.toRegister(colour[channel]);
      respond(this.layout, lane, channels.map(dwordOf));
    }
  }

  private returnedChannels(payload: Int32Array): number[] {
    const { hasHeader, channels } = this.message;
    if (!hasHeader) return channelsIn((1 << channels) - 1);
    const wanted = channelsIn(~payload[2] >> 12);
    if (wanted.length !== channels)
      throw new SimulationError(`its header asks for ${wanted.length} channels, not ${channels}`);
    return wanted;
  }
}
