/** How many registers a message sends and returns. */

import type { Target } from '../targets.ts';
import { type Access, type Atomic, atomicOperandCount, channelsIn, isBlock, type Message } from './message.ts';

/** A message's payload, in registers and in this order, and its response. */
export interface MessageSizes {
  headerGrfs: number;
  addressGrfs: number;
  dataGrfs: number;
  responseGrfs: number;
}

/** Whether a message to memory goes through the load/store cache. Images use the data ports as long as there are any. */
export function usesLsc(message: Message, { hasLsc, port }: Target): boolean {
  if (message.kind === 'readImage' || message.kind === 'writeImage') return !port.hasDataPorts;
  return hasLsc && 'space' in message && !message.viaDataPort;
}

/** Only an LSC payload is laid out for fewer than 8 lanes, however few execute. */
export function payloadLanes(message: Message, execSize: number, target: Target): number {
  return usesLsc(message, target) ? execSize : Math.max(execSize, target.grfDwords);
}

/** The registers that hold `bytes` for each lane. */
export function componentGrfs(message: Message, bytes: number, execSize: number, target: Target): number {
  return Math.ceil((payloadLanes(message, execSize, target) * Math.max(bytes, 4)) / target.grfBytes);
}

function accessSizes(message: Access | Atomic, execSize: number, target: Target): MessageSizes {
  const isLsc = usesLsc(message, target);
  const component = componentGrfs(message, message.elementBytes, execSize, target);
  const sizes = {
    headerGrfs: Number(!isLsc && message.space === 'scratch'),
    addressGrfs: componentGrfs(message, message.space === 'global' ? 8 : 4, execSize, target),
    dataGrfs: 0,
    responseGrfs: 0,
  };
  if (message.kind === 'atomic') {
    return {
      ...sizes,
      dataGrfs: atomicOperandCount(message.op) * component,
      responseGrfs: message.returns ? component : 0,
    };
  }
  if (isBlock(message)) [sizes.headerGrfs, sizes.addressGrfs] = isLsc ? [0, 1] : [1, 0];
  sizes[message.kind === 'load' ? 'responseGrfs' : 'dataGrfs'] = isBlock(message)
    ? Math.ceil((message.count * message.elementBytes) / target.grfBytes)
    : message.count * component;
  return sizes;
}

export function messageSizes(message: Message, execSize: number, target: Target): MessageSizes {
  if ('elementBytes' in message) return accessSizes(message, execSize, target);
  const component = componentGrfs(message, 4, execSize, target);
  if (message.kind === 'sample') {
    const [addressGrfs, responseGrfs] = [message.parameters * component, message.channels * component];
    return { headerGrfs: message.hasHeader ? 1 : 0, addressGrfs, dataGrfs: 0, responseGrfs };
  }
  if ('coordinates' in message) {
    const pixelGrfs = channelsIn(message.channelMask).length * component;
    const [dataGrfs, responseGrfs] = message.kind === 'writeImage' ? [pixelGrfs, 0] : [0, pixelGrfs];
    return { headerGrfs: 0, addressGrfs: message.coordinates * component, dataGrfs, responseGrfs };
  }
  const responds = message.kind === 'fence' || message.kind === 'flushSampler';
  return { headerGrfs: 1, addressGrfs: 0, dataGrfs: 0, responseGrfs: Number(responds) };
}
