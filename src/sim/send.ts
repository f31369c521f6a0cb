import { footprintsOf } from '../hardware/isa/footprint.ts';
import type { SendFields } from '../hardware/isa/instruction.ts';
import { GRF_BYTES, GRF_DWORDS, type Operand } from '../hardware/isa/operand.ts';
import { parseMessage, responseLength, src0Length, src1Length } from '../hardware/messages/descriptors.ts';
import { type Message, messageSizes } from '../hardware/messages/message.ts';
import { hex, SimulationError } from './errors.ts';
import { MemoryMessage } from './memory-message.ts';
import { I32, PLACE, placeOf } from './registers.ts';
import type { RegisterAccess } from './scoreboard.ts';
import { Step, type Thread } from './thread.ts';

/** Both sources of the running send, joined. */
const PAYLOAD = new Int32Array((15 + 31) * GRF_DWORDS);

/** The dword at which `grfs` whole registers start, or -1 for the null register. */
function startOf(operand: Operand, grfs: number): number {
  return operand.file === 'grf' ? placeOf(operand, grfs * GRF_BYTES) / 4 : -1;
}

export class SendStep extends Step {
  private readonly fields: SendFields;
  private readonly message: Message;
  private readonly memory: MemoryMessage | undefined;
  private readonly payloadGrfs: number;
  private readonly isScratch: boolean;
  /** The length of the second source, which `a0` may change from one run to the next, and what follows from it. */
  private src1Grfs = -1;
  private starts: number[] = [];
  private currentAccess: RegisterAccess = this.access;

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const { inst, target } = this;
    const message = parseMessage(inst, target);
    if (!message) throw new SimulationError(`unknown encoding: ${target.platform} has no such message`);
    const sizes = messageSizes(message, inst.execSize, target.hasLsc);
    this.fields = inst.send!;
    this.message = message;
    this.payloadGrfs = sizes.headerGrfs + sizes.addressGrfs + sizes.dataGrfs;
    this.isScratch = 'space' in message && message.space === 'scratch';
    if (responseLength(this.fields) !== sizes.responseGrfs) {
      throw new SimulationError(`the message returns ${sizes.responseGrfs} registers`);
    }
    if (this.fields.endOfThread !== (message.kind === 'end')) throw new SimulationError('EOT is on the wrong message');
    const responseAt = startOf(inst.dst, sizes.responseGrfs);
    this.memory =
      'elementBytes' in message ? new MemoryMessage(message, sizes, inst, target.hasLsc, responseAt) : undefined;
  }

  run(thread: Thread): void {
    const { fields, message } = this;
    const { group } = thread;
    const enabled = this.enabledChannels(thread);
    const inAddress = fields.exDescriptorDword >= 0;
    const exDescriptor = inAddress ? I32[PLACE.address / 4 + fields.exDescriptorDword] : fields.exDescriptor;
    this.setSrc1Length(inAddress && !fields.exBso ? (exDescriptor >> 6) & 15 : src1Length(fields.exDescriptor));
    thread.scoreboard.issue(this.currentAccess, enabled !== 0);
    group.sends++;
    if (enabled === 0) return;

    this.gatherPayload();
    if (this.isScratch) this.checkScratchBase(thread, exDescriptor);
    if (message.kind === 'end') this.end(thread);
    else if (message.kind === 'barrier') this.signalBarrier(thread);
    else if (group.random) this.delay(thread, enabled, message.space === 'shared');
    else this.memory?.perform(thread, PAYLOAD, enabled);
  }

  private setSrc1Length(grfs: number): void {
    if (grfs === this.src1Grfs) return;
    const { inst, fields } = this;
    const lengths = [src0Length(fields), grfs];
    this.starts = inst.srcs.map((src, i) => startOf(src, lengths[i]));
    if (lengths[0] + grfs !== this.payloadGrfs || this.starts.some((start, i) => start < 0 && lengths[i] > 0)) {
      throw new SimulationError(`the message takes a payload of ${this.payloadGrfs} registers`);
    }
    this.src1Grfs = grfs;
    this.slots = 1 + this.payloadGrfs + responseLength(fields);
    this.currentAccess = this.withFootprints(footprintsOf(inst, this.target, grfs << 6));
  }

  private gatherPayload(): void {
    const [first, second] = this.starts;
    const total = this.payloadGrfs * GRF_DWORDS;
    const split = total - this.src1Grfs * GRF_DWORDS;
    for (let i = 0; i < split; i++) PAYLOAD[i] = I32[first + i];
    for (let i = split; i < total; i++) PAYLOAD[i] = I32[second + i - split];
  }

  private checkScratchBase({ scratch }: Thread, exDescriptor: number): void {
    const { message, fields } = this;
    const ignoresLowBits = this.target.hasLsc || ('form' in message && message.form === 'owords');
    const given = this.target.hasLsc ? exDescriptor << (fields.exBso ? 4 : 0) : PAYLOAD[5];
    if ((ignoresLowBits ? given & ~0x3ff : given) !== scratch.start) {
      throw new SimulationError(`out of bounds: ${hex(given >>> 0)} does not locate this thread's scratch`);
    }
  }

  private delay(thread: Thread, enabled: number, sharedMemory: boolean): void {
    const payload = PAYLOAD.slice(0, this.payloadGrfs * GRF_DWORDS);
    const perform = (): void => {
      try {
        this.memory?.perform(thread, payload, enabled);
      } catch (error) {
        if (error instanceof SimulationError) error.message += ` (in the delayed send at ${hex(this.access.offset)})`;
        throw error;
      }
    };
    thread.delayed.push({
      sharedMemory,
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
