/** Lays operands out as messages need them, and sends them. */

import type { Access, Message } from '../../hardware/messages/message.ts';
import type { Builder } from './builder.ts';
import { discard, type Inst, type Operand, part, type Reg, type RegShape, retype, whole } from './ir.ts';
import type { ThreadValues } from './thread-values.ts';

export function messageLanes(b: Builder): number {
  const { simd, target } = b.cursor.program;
  return b.isScalar ? 1 : Math.min(simd, target.port.maxLanes);
}

/** `components` dwords for each of a message's lanes. Each component starts a GRF, even if there is one lane. */
export function laneShape(b: Builder, lanes: number, components: number, paired = false): RegShape {
  if (lanes === 1) return { kind: 'block', components, laneGroup: b.cursor.program.target.grfDwords, paired };
  return { kind: 'vector', components, laneGroup: lanes, paired };
}

function hasShape(reg: Reg, values: Operand[], shape: RegShape): boolean {
  const { kind, components, laneGroup = 1, paired = false } = shape;
  if (reg.kind !== kind || reg.components !== components || reg.paired !== paired || reg.laneGroup !== laneGroup) {
    return false;
  }
  return values.every((value, i) => value.reg === reg && value.component === i);
}

/** A register of that shape with `values` in it: the one that they already share, or a copy. */
export function gather(b: Builder, values: Operand[], shape: RegShape): Operand {
  const [{ reg }] = values;
  if (reg && hasShape(reg, values, shape)) return whole(reg);
  const isLone = values.length === 1 && shape.kind === 'vector';
  if (isLone && reg?.kind === 'vector' && !reg.paired && reg.laneGroup >= shape.laneGroup!) return values[0];
  const payload = b.cursor.program.newReg(isLone ? { kind: 'vector' } : shape);
  for (let i = 0; i < values.length; i++) b.mov(part(payload, i), retype(values[i], 'ud'));
  return whole(payload);
}

/** The payload of a 32-bit address, or of the two halves of a 64-bit one. */
export function gatherAddress(b: Builder, halves: Operand[]): Operand {
  if (halves.length === 1) return gather(b, halves, laneShape(b, messageLanes(b), 1));
  const isPadded = b.isScalar && b.cursor.program.target.port.minPayloadLanes > 1;
  return gather(b, halves, isPadded ? laneShape(b, 1, 2, true) : b.pairShape);
}

function duplicate(b: Builder, { reg, component, count }: Operand): Operand {
  const copy = b.cursor.program.newReg(count === 1 && reg!.kind === 'vector' ? { kind: 'vector' } : reg!);
  for (let i = 0; i < count; i++) b.mov(part(copy, i), part(reg!, component + i));
  return whole(copy);
}

export function send(b: Builder, message: Message, payload: Operand[], result: Reg | null, lanes?: number): Inst {
  // The two sources cannot overlap, as they would when an address is stored at itself.
  const srcs = payload.map((src, i) => (i === 1 && src.reg === payload[0].reg ? duplicate(b, src) : src));
  const inst = b.emit('send', result ? whole(result) : discard(), srcs);
  inst.message = message;
  inst.messageLanes = lanes ?? messageLanes(b);
  return inst;
}

export function newResult(b: Builder, message: Access): Reg {
  const { program } = b.cursor;
  if (message.form === 'block') return program.newReg({ kind: 'block', components: message.count });
  return program.newReg(
    b.isScalar || message.count > 1 ? laneShape(b, messageLanes(b), message.count) : { kind: 'vector' },
  );
}

/**
 * Reads one element of scratch per lane, or with `data` writes one. `address` counts dwords if `scratchCountsDwords`,
 * and otherwise bytes.
 */
export function accessScratch(
  b: Builder,
  thread: ThreadValues,
  elementBytes: 1 | 2 | 4,
  address: Operand,
  data: Operand | null,
): Operand {
  const { target } = b.cursor.program;
  const form = elementBytes < 4 ? 'scalar' : scratchCountsDwords(b, elementBytes) ? 'indexed' : 'vector';
  const message: Access = { kind: data ? 'store' : 'load', space: 'scratch', form, elementBytes, count: 1 };
  const lanes = messageLanes(b);
  const pack = (...values: Operand[]): Operand => gather(b, values, laneShape(b, lanes, values.length));
  const payload = target.port.hasScratchSurface
    ? [pack(address), data ? pack(data) : discard(), thread.scratchBase()]
    : [thread.scratchBase(), data ? pack(address, data) : pack(address)];
  return send(b, message, payload, data ? null : newResult(b, message)).dst;
}

export function scratchCountsDwords(b: Builder, elementBytes: number): boolean {
  return elementBytes === 4 && !b.cursor.program.target.port.hasScratchSurface;
}

/** Where each lane's dword lies in a row of scratch, in the unit of the message's address. */
export function scratchLaneOffsets(b: Builder, thread: ThreadValues, elementBytes: number): Operand {
  return scratchCountsDwords(b, elementBytes) ? thread.laneIndices() : thread.laneBytes();
}
