/** Reads and writes one vector of an array of registers. Selection has made sure that the distance lies in the array. */

import type { Instruction } from '../../hardware/isa/instruction.ts';
import * as isa from '../../hardware/isa/operand.ts';
import { type Inst, isUniform, type Operand, retype } from '../ir/ir.ts';
import type { Emitted, Emitter } from './emitter.ts';
import { addressOf, MAX_ADDRESSES, maxLanes } from './regions.ts';

const LANE_BY_LANE: isa.Region = [1, 1, 0];

function grfsOf({ program: { simd, target } }: Emitter, vectors: Operand): Emitted['hiddenReads'] {
  return [addressOf(vectors, 0) / target.grfBytes, (vectors.count * simd) / target.grfDwords];
}

function setAddresses(e: Emitter, [vectors, distance]: Operand[], lane: number, count: number): void {
  const srcs = [e.source(retype(distance, 'uw'), lane, count), isa.immediate('uw', addressOf(vectors, 0))];
  e.emit('add', count, { noMask: true, dst: isa.arf(isa.ARF.address, 'uw'), srcs });
  e.scratchDescriptorGrfs = -1;
}

function move(e: Emitter, lane: number, lanes: number, fields: Pick<Instruction, 'dst' | 'srcs'>): Emitted {
  return e.emit('mov', lanes, { channelOffset: lane, ...fields });
}

export function expandReadElement(e: Emitter, { dst, srcs }: Inst): void {
  const { simd, target } = e.program;
  const isOneAddress = isUniform(srcs[1]);
  const most = isOneAddress && target.errata.indirectSourceNeedsOnePass ? target.grfDwords : MAX_ADDRESSES;
  const lanes = Math.min(simd, most, maxLanes(dst, target.grfBytes));
  if (isOneAddress) setAddresses(e, srcs, 0, 1);
  for (let lane = 0; lane < simd; lane += lanes) {
    if (!isOneAddress) setAddresses(e, srcs, lane, lanes);
    const element = isOneAddress
      ? isa.indirect(0, 'ud', 4 * lane, LANE_BY_LANE)
      : isa.indirect(0, 'ud', 0, [isa.VXH, 1, 0]);
    move(e, lane, lanes, { dst: e.destination(dst, lane), srcs: [element] }).hiddenReads = grfsOf(e, srcs[0]);
  }
}

export function expandWriteElement(e: Emitter, { srcs }: Inst): void {
  const { simd, target } = e.program;
  const [vectors, distance, value] = srcs;
  const lanes = Math.min(simd, 2 * target.grfDwords, maxLanes(value, target.grfBytes));
  if (distance.reg) setAddresses(e, srcs, 0, 1);
  for (let lane = 0; lane < simd; lane += lanes) {
    const dst = distance.reg
      ? isa.indirect(0, 'ud', 4 * lane, isa.PACKED)
      : isa.grfAt(addressOf(vectors, lane) + distance.bits, target.grfBytes);
    const emitted = move(e, lane, lanes, { dst, srcs: [e.source(value, lane, lanes)] });
    if (distance.reg) emitted.hiddenWrites = grfsOf(e, vectors);
  }
}
