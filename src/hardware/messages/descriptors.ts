/**
 * Maps a `Message` to the fields of a send, and back. Each family has a file of its own. Parsing reads the fields, and
 * then asks the family whether it could describe the result, so the rules of what exists are written once.
 */

import { InternalError } from '../../support/errors.ts';
import type { Instruction, SendFields } from '../isa/instruction.ts';
import type { Target } from '../targets.ts';
import { describePort } from './data-port.ts';
import { describeLsc, parseLsc } from './lsc.ts';
import { type Message, type Sent, SFID, type SharedFunction } from './message.ts';
import { essentialPortBits, parsePort } from './parse-data-port.ts';
import { describeSample, FLUSH_SAMPLER, parseSample } from './sampler.ts';
import { componentGrfs, type MessageSizes, messageSizes, payloadLanes, usesLsc } from './sizes.ts';

const BARRIER: SharedFunction = [SFID.gateway, 4];
const LENGTH_BITS = 0x1ff << 20;
/** Intel's compiler sets this bit of the last message, which meant something on earlier GPUs. */
const KEEPS_URB = 0x10;
const MAX_BINDING = 239;

const endOf = ({ hasLsc }: Target): SharedFunction => [hasLsc ? SFID.gateway : SFID.threadSpawner, 0];

function functionOf(message: Message, execSize: number, target: Target): SharedFunction | undefined {
  if (message.kind === 'barrier') return BARRIER;
  if (message.kind === 'end') return endOf(target);
  if (message.kind === 'flushSampler') return target.port.hasDataPorts ? FLUSH_SAMPLER : undefined;
  if ('surface' in message && typeof message.surface === 'number' && message.surface > MAX_BINDING) return undefined;
  if (message.kind === 'sample') return describeSample(message, componentGrfs(message, 4, execSize, target));
  if ('coordinates' in message && !([1, 2, 3, 4].includes(message.coordinates) && message.channelMask > 0))
    return undefined;
  const lanes = payloadLanes(message, execSize, target);
  if (usesLsc(message, target)) return describeLsc(message, lanes, target.port);
  return target.port.hasDataPorts ? describePort(message, lanes) : undefined;
}

export function canSend(message: Message, execSize: number, target: Target): boolean {
  return functionOf(message, execSize, target) !== undefined;
}

export interface Description extends MessageSizes {
  send: SendFields;
  /** The header, or without one the addresses. */
  src0Grfs: number;
  /** The rest of the payload. */
  src1Grfs: number;
}

/** A message to a bindless surface, or to LSC's scratch, has its extended descriptor in `a0.1`, which the caller fills. */
export function describeMessage(message: Message, execSize: number, target: Target): Description {
  const found = functionOf(message, execSize, target);
  if (!found) throw new InternalError(`${target.platform} has no SIMD${execSize} message ${JSON.stringify(message)}`);
  const [sfid, control, extendedControl = 0] = found;
  const sizes = messageSizes(message, execSize, target);
  const src0Grfs = sizes.headerGrfs || sizes.addressGrfs;
  const src1Grfs = sizes.headerGrfs + sizes.addressGrfs + sizes.dataGrfs - src0Grfs;
  const isBindless = 'surface' in message && message.surface === 'bindless';
  const isInAddress = isBindless || ('space' in message && message.space === 'scratch' && usesLsc(message, target));
  const exBso = isBindless ? target.port.hasExBso : isInAddress && target.port.scratchUsesExBso;
  const send = {
    sfid,
    descriptor: (control | (src0Grfs << 25) | (sizes.responseGrfs << 20)) >>> 0,
    exDescriptor: isInAddress && !exBso ? 0 : (extendedControl | (src1Grfs << 6)) >>> 0,
    exDescriptorDword: isInAddress ? 1 : -1,
    exBso,
    endOfThread: message.kind === 'end',
  };
  return { ...sizes, send, src0Grfs, src1Grfs };
}

export const src0Length = ({ descriptor }: SendFields): number => (descriptor >>> 25) & 15;
export const responseLength = ({ descriptor }: SendFields): number => (descriptor >>> 20) & 31;
/** The length of the second source that an extended descriptor gives. */
export const src1Length = (exDescriptor: number): number => (exDescriptor >>> 6) & 31;

/** The message, and the bits that describing it must give again. LSC has several spellings of most, so it has none. */
function readFields(sent: Sent, target: Target): [message: Message | undefined, control?: number] {
  const { sfid } = sent;
  const control = sent.descriptor & ~LENGTH_BITS;
  if (sfid === SFID.ugm || sfid === SFID.slm || sfid === SFID.tgm)
    return [target.hasLsc ? parseLsc(sent, target.port) : undefined];
  if (sfid === SFID.sampler)
    return [control === FLUSH_SAMPLER[1] ? { kind: 'flushSampler' } : parseSample(sent), control];
  if (sfid !== SFID.dataPort0 && sfid !== SFID.dataPort1) {
    return control === BARRIER[1] ? [{ kind: 'barrier' }, control] : [{ kind: 'end' }, control & ~KEEPS_URB];
  }
  const message = parsePort(sent, target.port.hasScratchSurface);
  if (!message) return [undefined];
  return [
    usesLsc(message, target) ? ({ ...message, viaDataPort: true } as Message) : message,
    essentialPortBits(message, control),
  ];
}

/**
 * The message of a send, or undefined if the target has none with that descriptor and execution size. Where `a0` gives
 * the length of the second source, pass that.
 */
export function parseMessage({ send, execSize }: Instruction, target: Target, src1Grfs?: number): Message | undefined {
  const { sfid, descriptor, exDescriptor, exDescriptorDword } = send!;
  const sent = {
    sfid,
    descriptor,
    exDescriptor,
    isAddressed: exDescriptorDword >= 0,
    payloadGrfs: src0Length(send!) + (src1Grfs ?? src1Length(exDescriptor)),
    responseGrfs: responseLength(send!),
    componentGrfs: Math.ceil(execSize / target.grfDwords),
  };
  const [message, control] = readFields(sent, target);
  const described = message && functionOf(message, execSize, target);
  return described?.[0] === sfid && (control === undefined || control === described[1]) ? message : undefined;
}
