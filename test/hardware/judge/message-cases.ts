// A send for each row of the tables of messages.

import { grf, nullRegister } from '../../../src/hardware/isa/operand.ts';
import { canSend, describeMessage } from '../../../src/hardware/messages/descriptors.ts';
import { ATOMICS, COUNTS, FENCE_FLUSHES, FENCE_SCOPES } from '../../../src/hardware/messages/lsc.ts';
import { SAMPLER_PARAMETERS } from '../../../src/hardware/messages/message.ts';
import { alu, token } from '../isa/assembly.ts';

const KINDS = ['load', 'store'];
const FORMS = ['vector', 'scattered', 'scalar', 'indexed', 'block', 'owords', 'hwords'];
const SPACES = [
  ...['global', 'shared', 'scratch', 'state'].map((space) => ({ space })),
  ...[5, 'bindless'].map((surface) => ({ space: 'surface', surface })),
];

function* accesses() {
  for (const kind of KINDS) {
    const dword = { kind, form: 'vector', elementBytes: 4, count: 1 };
    for (const form of FORMS) {
      for (const address of SPACES)
        yield { ...dword, ...address, form, count: ['block', 'owords', 'hwords'].includes(form) ? 8 : 1 };
      const space = form === 'hwords' ? 'scratch' : 'global';
      for (const elementBytes of [1, 2, 4, 8])
        for (const count of COUNTS) yield { kind, space, form, elementBytes, count };
    }
    for (const elementBytes of [1, 2]) yield { ...dword, space: 'shared', form: 'scalar', elementBytes };
    for (const count of [4, 16, 32]) yield { ...dword, space: 'shared', form: 'owords', count };
    for (const caching of ['cached', 'uncached']) yield { ...dword, space: 'global', caching };
    for (const address of SPACES) for (const offsetBytes of [-8, 0x5a4]) yield { ...dword, ...address, offsetBytes };
    yield { ...dword, space: 'global', count: 2, channelMask: 0b1010 };
    yield { ...dword, space: 'scratch', form: 'hwords', count: 8, offsetBytes: 0x1a0 };
  }
}

function* atomics() {
  for (const op of ATOMICS) {
    for (const space of ['global', 'shared']) yield { kind: 'atomic', space, op, elementBytes: 4, returns: true };
  }
  const swap = { kind: 'atomic', space: 'global', op: 'cmpxchg', elementBytes: 4, returns: true };
  yield* [
    { ...swap, elementBytes: 8 },
    { ...swap, returns: false },
    { ...swap, space: 'surface', surface: 5 },
  ];
}

function* others() {
  yield* ['barrier', 'end', 'flushSampler'].map((kind) => ({ kind }));
  for (const space of ['global', 'shared', 'image']) yield { kind: 'fence', space };
  for (const scope of FENCE_SCOPES) yield { kind: 'fence', space: 'global', scope };
  for (const flush of FENCE_FLUSHES) yield { kind: 'fence', space: 'global', flush };
  for (const surface of [5, 'bindless']) {
    for (const kind of ['readImage', 'writeImage']) yield { kind, surface, coordinates: 2, channelMask: 0b1011 };
    for (const [op, { length }] of Object.entries(SAMPLER_PARAMETERS)) {
      yield { kind: 'sample', op, surface, sampler: 3, parameters: length, channels: 4 };
    }
  }
}

function sendOf(message, execSize, target) {
  const { send, src1Grfs, responseGrfs } = describeMessage(message, execSize, target);
  const [dst, second] = [responseGrfs ? grf(13) : nullRegister(), src1Grfs ? grf(40) : nullRegister()];
  return alu('send', execSize, dst, [grf(send.endOfThread ? 127 : 80), second], {
    send,
    swsb: token(1),
    compact: false,
  });
}

const isForOneLane = ({ form, kind }) =>
  ['block', 'owords', 'hwords'].includes(form) || ['fence', 'barrier', 'end', 'flushSampler'].includes(kind);
const fitsDescriptor = ({ src0Grfs, src1Grfs, responseGrfs }) => src0Grfs < 16 && src1Grfs < 32 && responseGrfs < 32;

/** `{ message, inst }` for each of these that the GPU has: at one pass of lanes, and single elements at two as well. */
export function messageCases(target) {
  return [...accesses(), ...atomics(), ...others()].flatMap((message) => {
    const sizes = isForOneLane(message)
      ? [1]
      : message.count > 1
        ? [target.grfDwords]
        : [target.grfDwords, 2 * target.grfDwords];
    return sizes
      .filter(
        (execSize) => canSend(message, execSize, target) && fitsDescriptor(describeMessage(message, execSize, target)),
      )
      .map((execSize) => ({ message, inst: sendOf(message, execSize, target) }));
  });
}
