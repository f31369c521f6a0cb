import { footprintsOf } from '../../hardware/isa/footprint.ts';
import type { Instruction, SendFields } from '../../hardware/isa/instruction.ts';
import type { Operand } from '../../hardware/isa/operand.ts';
import { parseMessage, responseLength, src0Length, src1Length } from '../../hardware/messages/descriptors.ts';
import type { Message } from '../../hardware/messages/message.ts';
import { componentGrfs, messageSizes, usesLsc } from '../../hardware/messages/sizes.ts';
import type { Target } from '../../hardware/targets.ts';
import { hex, SimulationError } from '../errors.ts';
import { I32, PLACE, placeOf } from '../registers.ts';
import type { RegisterAccess } from '../scoreboard/register-access.ts';
import { sendTimingOf } from '../scoreboard/timing.ts';
import { Step, type Thread } from '../thread.ts';
import { SamplerMessage, TypedMessage } from './image-messages.ts';
import { MemoryMessage } from './memory-message.ts';
import type { PayloadLayout, Performer, ShortCut } from './performer.ts';
import { QuickAccess } from './quick-access.ts';
import { QuickBlock } from './quick-block.ts';

/** Both sources of the running send, joined. It has room for the longest that a descriptor can give. */
const PAYLOAD = new Int32Array((15 + 31) * 16);

/** What follows from the descriptors, for one length of the second source. */
interface Prepared {
  readonly src1Grfs: number;
  readonly message: Message;
  readonly performer: Performer | undefined;
  readonly quick: ShortCut | undefined;
  readonly access: RegisterAccess;
  /** The first dword of each source in the registers, and how many it has. */
  readonly starts: readonly number[];
  readonly lengths: readonly number[];
}

/** The dword at which `grfs` whole registers start, or -1 for the null register. */
function startOf(operand: Operand, grfs: number, target: Target): number {
  return operand.file === 'grf' ? placeOf(operand, grfs * target.grfBytes, target) / 4 : -1;
}

function performerOf(message: Message, layout: PayloadLayout, access: RegisterAccess): Performer | undefined {
  if ('elementBytes' in message) return new MemoryMessage(message, layout, access);
  if ('coordinates' in message) return new TypedMessage(message, layout);
  return message.kind === 'sample' ? new SamplerMessage(message, layout) : undefined;
}

/** Intel's compiler lays a narrow LSC message out for as many lanes as a register has dwords. */
function lanesSent(message: Message, { execSize, send }: Instruction, target: Target): number {
  const { addressGrfs } = messageSizes(message, execSize, target);
  const isPadded = usesLsc(message, target) && src0Length(send!) > addressGrfs;
  return isPadded ? Math.max(execSize, target.grfDwords) : execSize;
}

/** The offset of the surface state that an extended descriptor in `a0` names. */
function handleIn(exDescriptor: number, { exBso }: SendFields, message: Message): number {
  if (exBso) return (exDescriptor & ~63) >>> 0;
  return (exDescriptor >>> ('space' in message && message.space === 'scratch' ? 10 : 12)) << 6;
}

export class SendStep extends Step {
  private readonly fields: SendFields = this.inst.send!;
  private prepared: Prepared | undefined = undefined;

  run(thread: Thread): void {
    const { fields } = this;
    const enabled = this.enabledChannels(thread);
    const inAddress = fields.exDescriptorDword >= 0;
    const exDescriptor = inAddress ? I32[PLACE.address / 4 + fields.exDescriptorDword] : fields.exDescriptor;
    const prepared = this.prepare(
      inAddress && !fields.exBso ? (exDescriptor >> 6) & 15 : src1Length(fields.exDescriptor),
    );
    const { message, starts, lengths } = prepared;
    thread.scoreboard.issue(prepared.access, enabled !== 0);
    if (enabled === 0) return;

    const handle = inAddress ? handleIn(exDescriptor, fields, message) : -1;
    if (prepared.quick?.tryToPerform(thread, enabled, handle)) return;
    for (let i = 0; i < lengths[0]; i++) PAYLOAD[i] = I32[starts[0] + i];
    for (let i = 0; i < lengths[1]; i++) PAYLOAD[lengths[0] + i] = I32[starts[1] + i];
    if (message.kind === 'end') this.end(thread);
    else if (message.kind === 'barrier') this.signalBarrier(thread);
    else if (thread.group.random) this.delay(thread, prepared, enabled, handle);
    else prepared.performer?.perform(thread, PAYLOAD, enabled, handle);
  }

  /** For generated code, if the message has a short cut and does not depend on `a0`. */
  quickForm(): { quick: ShortCut; access: RegisterAccess } | undefined {
    const { quick, access } = (this.fields.exDescriptorDword < 0 && this.prepared) || {};
    return quick && access && { quick, access };
  }

  private prepare(src1Grfs: number): Prepared {
    if (this.prepared?.src1Grfs === src1Grfs) return this.prepared;
    const { inst, fields, target } = this;
    const { grfDwords } = target;
    const message = parseMessage(inst, target, src1Grfs);
    if (!message) throw new SimulationError(`unknown encoding: ${target.platform} has no such message`);
    const lanes = lanesSent(message, inst, target);
    const { headerGrfs, addressGrfs, dataGrfs, responseGrfs } = messageSizes(message, lanes, target);
    if (responseLength(fields) !== responseGrfs)
      throw new SimulationError(`the message returns ${responseGrfs} registers`);
    if (fields.endOfThread !== (message.kind === 'end')) throw new SimulationError('EOT is on the wrong message');
    const payloadGrfs = headerGrfs + addressGrfs + dataGrfs;
    const grfs = [src0Length(fields), src1Grfs];
    const starts = inst.srcs.map((src, i) => startOf(src, grfs[i], target));
    if (grfs[0] + grfs[1] !== payloadGrfs || starts.some((start, i) => start < 0 && grfs[i] > 0)) {
      throw new SimulationError(`the message takes a payload of ${payloadGrfs} registers`);
    }
    const elementBytes = 'elementBytes' in message ? message.elementBytes : 4;
    const layout = {
      addressAt: headerGrfs * grfDwords,
      dataAt: (headerGrfs + addressGrfs) * grfDwords,
      responseAt: startOf(inst.dst, responseGrfs, target),
      componentDwords: componentGrfs(message, elementBytes, lanes, target) * grfDwords,
    };
    const timing = sendTimingOf(message, inst, payloadGrfs, responseGrfs, target);
    const lengths = grfs.map((count) => count * grfDwords);
    const isLsc = usesLsc(message, target);
    this.prepared = {
      src1Grfs,
      message,
      performer: performerOf(message, layout, this.access),
      quick:
        QuickAccess.of(message, isLsc, layout, starts, lengths) ?? QuickBlock.of(message, isLsc, layout, starts[0]),
      access: this.withFootprints(footprintsOf(inst, target, src1Grfs << 6), timing),
      starts,
      lengths,
    };
    return this.prepared;
  }

  private delay(thread: Thread, { message, performer, lengths }: Prepared, enabled: number, handle: number): void {
    const payload = PAYLOAD.slice(0, lengths[0] + lengths[1]);
    const perform = (): void => {
      try {
        performer?.perform(thread, payload, enabled, handle);
      } catch (error) {
        if (error instanceof SimulationError) error.message += ` (in the delayed send at ${hex(this.access.offset)})`;
        throw error;
      }
    };
    thread.delayed.push({
      sharedMemory: 'space' in message && message.space === 'shared',
      tokenBit: responseLength(this.fields) > 0 ? 1 << this.access.token : 0,
      perform,
    });
    if (thread.group.random!(8) === 0) thread.performAllDelayed();
  }

  private signalBarrier(thread: Thread): void {
    const { group } = thread;
    if (group.barrierDword === undefined)
      throw new SimulationError('the barrier cannot complete: the kernel declares none');
    if (PAYLOAD[2] !== group.barrierDword) {
      throw new SimulationError(
        `the barrier cannot complete: its message holds ${hex(PAYLOAD[2] >>> 0)}, not ${hex(group.barrierDword)}`,
      );
    }
    if (thread.barriersSignalled++ * group.threadCount > group.barrierSignals++) {
      throw new SimulationError('it signals a barrier before the last one has completed');
    }
  }

  private end(thread: Thread): void {
    if (thread.rejoinAt >= 0) throw new SimulationError('the thread ends while some of its lanes wait to rejoin');
    thread.performAllDelayed();
    thread.status = 'ended';
  }
}
