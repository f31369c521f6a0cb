/** Reads, writes and fences of images. An image's index is its entry in the binding table. */

import type { Message, Sample, TypedAccess } from '../../hardware/messages/message.ts';
import type { Instr } from '../../nir/instr.ts';
import { discard, type Operand, part, type Reg } from '../ir/ir.ts';
import { gather, laneShape, messageLanes, send } from '../ir/messages.ts';
import { awaitFence, partsOf, sendFence } from './memory.ts';
import type { Rules, Selector } from './selector.ts';

const pack = (s: Selector, lanes: number, values: Instr): Operand =>
  gather(s.lanes, s.dwords(values), laneShape(s.lanes, lanes, values.components));

const newTexel = (s: Selector, lanes: number, { components }: Instr): Reg =>
  s.program.newReg(components > 1 ? laneShape(s.lanes, lanes, components) : { kind: 'vector' });

function readWithSampler(s: Selector, instr: Instr, op: Sample['op'], sampler: number): Operand[] {
  const [image, at] = [instr.srcs[0], instr.srcs.at(-1)!];
  const lanes = messageLanes(s.lanes);
  const message: Sample = {
    kind: 'sample',
    op,
    surface: image.low,
    sampler,
    parameters: at.components,
    channels: instr.components,
  };
  const texel = newTexel(s, lanes, instr);
  const isWritable = instr.attrs.imageAccess === 'readWrite';
  send(s.lanes, message, [pack(s, lanes, at)], texel).ordering = isWritable ? 'volatile' : 'constant';
  // Writes take another way to the image, and a later one could overtake this read.
  if (isWritable) s.lanes.mov(discard(), part(texel));
  return partsOf(texel);
}

/** A typed message moves one register of each channel. */
function accessTyped(s: Selector, instr: Instr): Operand[] | null {
  const [image, at, data] = instr.srcs;
  const lanes = s.target.grfDwords;
  const message: TypedAccess = {
    kind: data ? 'writeImage' : 'readImage',
    surface: image.low,
    coordinates: at.components,
    channelMask: (1 << (data ?? instr).components) - 1,
  };
  const texel = data ? null : newTexel(s, lanes, instr);
  const payload = instr.srcs.slice(1).map((values) => pack(s, lanes, values));
  send(s.lanes, message, payload, texel, lanes).ordering = 'volatile';
  return texel && partsOf(texel);
}

/** Otherwise the sampler reads even an image that the kernel writes, and a fence must empty its cache. */
const readsEveryFormatTyped = ({ target }: Selector): boolean => target.hasLsc;

export const IMAGE_RULES: Rules = {
  image_sample: (s, _, instr) => readWithSampler(s, instr, 'sample', instr.srcs[1].low),
  image_load: (s, _, instr) =>
    instr.attrs.imageAccess === 'readWrite' && readsEveryFormatTyped(s)
      ? accessTyped(s, instr)
      : readWithSampler(s, instr, 'load', 0),
  image_store: (s, _, instr) => accessTyped(s, instr),
  image_fence(s) {
    const messages: Message[] = readsEveryFormatTyped(s)
      ? [{ kind: 'fence', space: 'image', scope: 'tile', flush: 'evict' }]
      : [{ kind: 'fence', space: 'global', flush: 'invalidate' }, { kind: 'flushSampler' }];
    for (const message of messages) awaitFence(s, sendFence(s, message));
    return null;
  },
};
