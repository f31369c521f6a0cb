/** One instruction of the machine IR to the hardware instructions that do its work. */

import type { Instruction, SendFields } from '../../hardware/isa/instruction.ts';
import { MATH, type Opcode, SYNC } from '../../hardware/isa/opcodes.ts';
import * as isa from '../../hardware/isa/operand.ts';
import { ARF, CR0 } from '../../hardware/isa/operand.ts';
import { waitForPrevious } from '../../hardware/isa/pipes.ts';
import { describeMessage } from '../../hardware/messages/descriptors.ts';
import {
  type Block,
  type Inst,
  imm,
  isUniform,
  type Operand,
  type Program,
  part,
  type Reg,
  retype,
  view,
} from '../ir/ir.ts';
import type { Emitter } from './emitter.ts';
import { expandReadElement, expandWriteElement } from './expand-elements.ts';
import { expandMatrixProduct, expandPackWords } from './expand-matrices.ts';
import { addressOf, MAX_ADDRESSES, maxLanes } from './regions.ts';

const MAX_DIVISION_LANES = 8;
const MAX_INDIRECT_OFFSET = 511;
/** What Mesa puts in a relocated `mov` until the driver patches it. */
const UNPATCHED = 0x4a7cc037;

/** Whether it runs only in enabled channels. */
export function isMasked(program: Program, { width, message, dst }: Inst, block: Block): boolean {
  if (width !== 1) return width === 0;
  if (dst.reg?.kind === 'scalar' && dst.reg.pinned) return false;
  // Lane 0 stands for the thread, so that a block which the thread only pretends to run changes no scalar.
  const isThreadWide = message?.kind === 'fence' || message?.kind === 'flushSampler' || message?.kind === 'barrier';
  return program.target.errata.runsDisabledBlocks && block.nested && block.convergent && !isThreadWide;
}

/** Runs `emit` for each part of the instruction, with the fields that all of them share. */
type Parts = (lanes: number, emit: (lane: number, execSize: number, fields: Partial<Instruction>) => void) => void;

function partsOf(e: Emitter, inst: Inst, block: Block): Parts {
  const total = inst.width || e.program.simd;
  const noMask = !isMasked(e.program, inst, block);
  return (lanes, emit) => {
    const execSize = Math.min(lanes, total);
    for (let lane = 0; lane < total; lane += execSize) {
      emit(lane, execSize, {
        noMask,
        channelOffset: inst.width ? 0 : lane,
        func: inst.op === 'reloc' ? 0 : inst.func,
        saturate: inst.saturate,
        condition: inst.condition,
        flag: (inst.flagIn ?? inst.flagOut)?.address ?? 0,
        predicate: inst.predicate,
        predicateInvert: inst.predicateInvert,
      });
    }
  };
}

function expandAlu(
  e: Emitter,
  opcode: Opcode,
  { dst, srcs, func }: Pick<Inst, 'dst' | 'srcs' | 'func'>,
  parts: Parts,
): void {
  const { grfBytes } = e.program.target;
  let lanes = Math.min((2 * grfBytes) / Math.max(isa.TYPE_BYTES[dst.type], 4), maxLanes(dst, grfBytes));
  if (opcode === 'math' && func >= MATH.intdiv) lanes = Math.min(lanes, MAX_DIVISION_LANES);
  for (const src of srcs) lanes = Math.min(lanes, maxLanes(src, grfBytes));
  parts(lanes, (lane, execSize, fields) => {
    fields.dst = e.destination(dst, lane);
    fields.srcs = srcs.map((src) => e.source(src, lane, execSize));
    e.emit(opcode, execSize, fields);
  });
}

/** From the top down, so that the result can replace a source. A field that is in its place stays there. */
function expandPack(e: Emitter, { dst, srcs }: Inst, parts: Parts): void {
  const lanes = [0, e.program.simd - 1];
  for (let i = srcs.length - 1; i >= 0; i--) {
    const [field, src] = [view(dst, { offsetBytes: i * isa.TYPE_BYTES[dst.type] }), srcs[i]];
    if (src.reg && lanes.every((lane) => addressOf(src, lane) === addressOf(field, lane))) continue;
    expandAlu(e, 'mov', { dst: field, srcs: [src], func: 0 }, parts);
  }
}

/** `mul` leaves the product with the low word in the accumulator, and `mach` adds that with the high word. */
function expandMultiply(e: Emitter, { op, dst, srcs: [x, y] }: Inst, parts: Parts): void {
  const lowWord = y.reg ? retype(y, 'uw') : imm(y.bits & 0xffff, 'uw');
  // Without the accumulator write, `mach` returns the low half. Where it always writes, that is another opcode.
  const lowHalf = e.program.target.encoding.absentOpcodes.includes('macl') ? 'mach' : 'macl';
  e.usedAccumulator = true;
  parts(e.program.target.grfDwords, (lane, execSize, fields) => {
    const sources = (second: Operand): isa.Operand[] => [x, second].map((src) => e.source(src, lane, execSize));
    e.emit('mul', execSize, { ...fields, dst: isa.arf(ARF.acc, dst.type), srcs: sources(lowWord) });
    e.emit(op === 'mulHigh' ? 'mach' : lowHalf, execSize, {
      ...fields,
      dst: e.destination(dst, lane),
      srcs: sources(y),
      accWrite: op === 'mulHigh',
    });
  });
}

/** Offsets for each lane come wrapped. One for the thread is wrapped here, where no mask can skip that. */
function expandShuffle(e: Emitter, { dst, srcs: [source, index] }: Inst, parts: Parts): void {
  const { grfBytes } = e.program.target;
  const bytes = e.program.simd * 4;
  const base = addressOf(source, 0);
  const isOneAddress = isUniform(index);
  e.scratchDescriptorGrfs = -1;
  parts(MAX_ADDRESSES, (lane, execSize, fields) => {
    const count = isOneAddress ? 1 : execSize;
    const addresses = isa.arf(ARF.address, 'uw', 0, count === 1 ? isa.SCALAR : isa.PACKED);
    const step = (opcode: Opcode, src: isa.Operand, constant: number): void => {
      const srcs = [src, isa.immediate('uw', constant)];
      e.emit(opcode, count, { noMask: true, dst: isa.arf(ARF.address, 'uw'), srcs });
    };
    const offsets = e.source(retype(index, 'uw'), lane, count);
    const isNear = isOneAddress && base + bytes <= MAX_INDIRECT_OFFSET;
    if (isOneAddress) step('and', offsets, bytes - 4);
    if (!isNear) step('add', isOneAddress ? addresses : offsets, base);
    fields.dst = e.destination(dst, lane);
    fields.srcs = [isa.indirect(0, 'ud', isNear ? base : 0, isOneAddress ? isa.SCALAR : [isa.VXH, 1, 0])];
    e.emit('mov', execSize, fields).hiddenReads = [base / grfBytes, bytes / grfBytes];
  });
}

/** Sets a bit of `flag` for each enabled lane and clears the rest. Returns the predicate that any is set. */
function anyLaneEnabled(e: Emitter, flag: Reg): Partial<Instruction> {
  const { simd, maskType } = e.program;
  if (e.enabledLanesFlag !== flag.address) {
    const dst = e.destination(retype(part(flag), maskType));
    e.emit('mov', 1, { noMask: true, dst, srcs: [isa.immediate(maskType, 0)] });
    const anything = isa.grf(0, 'uw', 0, isa.SCALAR);
    const fields = { dst: isa.nullRegister('uw'), srcs: [anything, anything], flag: flag.address };
    e.emit('cmp', simd, { ...fields, condition: 'z' });
    e.enabledLanesFlag = flag.address;
  }
  return { predicate: `any${simd}h`, flag: flag.address };
}

/** Puts the offset of the scratch surface in `a0`: alone, or else with the rest of the extended descriptor. */
function locateScratch(
  e: Emitter,
  { exBso, exDescriptorDword, sfid }: SendFields,
  src1Grfs: number,
  base: Operand,
): void {
  const length = exBso ? 0 : src1Grfs;
  if (e.scratchDescriptorGrfs === length) return;
  e.scratchDescriptorGrfs = length;
  e.emit(exBso ? 'shr' : 'or', 1, {
    noMask: true,
    dst: isa.arf(ARF.address, 'ud', 4 * exDescriptorDword),
    srcs: [e.source(base), isa.immediate('ud', exBso ? 4 : (length << 6) | sfid)],
  });
}

function expandSend(e: Emitter, { message, messageLanes, dst, srcs, flagOut }: Inst, parts: Parts): void {
  const { target } = e.program;
  const guard = flagOut && anyLaneEnabled(e, flagOut);
  const { send, src1Grfs } = describeMessage(message!, messageLanes, target);
  if (send.exDescriptorDword >= 0) locateScratch(e, send, src1Grfs, srcs[2]);
  if (send.endOfThread && e.usedAccumulator && target.errata.clearAccumulatorBeforeEnd) {
    e.emit('mov', 2 * target.grfDwords, { noMask: true, dst: isa.arf(ARF.acc, 'f'), srcs: [isa.immediate('f', 0)] });
  }
  parts(messageLanes, (lane, execSize, fields) => {
    // A header is named by the dword that matters.
    const payload = (operand: Operand | undefined): isa.Operand =>
      operand?.reg ? isa.grfAt(addressOf(operand, lane) & -target.grfBytes, target.grfBytes) : isa.nullRegister();
    const second = payload(srcs[1]);
    const emitted = e.emit('send', execSize, {
      ...fields,
      ...guard,
      send,
      dst: payload(dst),
      srcs: [payload(srcs[0]), second],
    });
    if (send.exDescriptorDword >= 0 && !send.exBso) emitted.hiddenReads = [second.reg, src1Grfs];
  });
  // `sync` takes no predicate, so only the signal is guarded, as in Intel's code.
  if (message!.kind === 'barrier') e.emit('sync', 1, { noMask: true, func: SYNC.bar });
}

/** The scoreboard does not see `cr0`, so everything before and after a change waits for it. */
export function changeFloatMode(e: Emitter, opcode: 'or' | 'xor', bits: number): void {
  const swsb = waitForPrevious(e.program.target);
  const srcs = [isa.arf(ARF.control, 'ud', 0, isa.SCALAR), isa.immediate('ud', bits)];
  e.emit(opcode, 1, { noMask: true, dst: isa.arf(ARF.control), srcs, swsb });
  e.emit('sync', 1, { noMask: true, func: SYNC.nop, swsb });
}

/** Neighbours share one change of the mode. */
function expandTruncate(e: Emitter, inst: Inst, parts: Parts): void {
  if (e.truncation?.end === e.code.length) e.code.length = e.truncation.restore;
  else {
    // A product that is still running must not see the mode change.
    if (e.program.usesMatrixUnit) e.emit('sync', 1, { noMask: true, func: SYNC.allwr });
    changeFloatMode(e, 'xor', CR0.roundingMask);
  }
  expandAlu(e, 'mov', inst, parts);
  const restore = e.code.length;
  changeFloatMode(e, 'xor', CR0.roundingMask);
  e.truncation = { end: e.code.length, restore };
}

/** Whether it needs no hardware instruction. */
export function isNoOp(inst: Inst): boolean {
  return inst.op === 'define' || (inst.isCopy && inst.dst.reg!.address === inst.srcs[0].reg!.address);
}

export function expand(e: Emitter, inst: Inst, block: Block): void {
  const { op } = inst;
  e.position = inst.position;
  if (op === 'branch' || op === 'define' || isNoOp(inst)) return;
  const written = inst.dst.reg?.kind === 'flag' ? inst.dst.reg : inst.flagOut;
  if (op !== 'send' && written?.address === e.enabledLanesFlag) e.enabledLanesFlag = -1;
  const parts = partsOf(e, inst, block);
  if (op === 'send') expandSend(e, inst, parts);
  else if (op === 'dpas') expandMatrixProduct(e, inst);
  else if (op === 'pack') expandPack(e, inst, parts);
  else if (op === 'packWords') expandPackWords(e, inst);
  else if (op === 'shuffle') expandShuffle(e, inst, parts);
  else if (op === 'readElement') expandReadElement(e, inst);
  else if (op === 'writeElement') expandWriteElement(e, inst);
  else if (op === 'mulLow' || op === 'mulHigh') expandMultiply(e, inst, parts);
  else if (op === 'sync') e.emit('sync', 1, { noMask: true, func: inst.func });
  else if (op === 'reloc') {
    parts(1, (_, execSize, fields) => {
      const operands = { dst: e.destination(inst.dst), srcs: [isa.immediate('ud', UNPATCHED)] };
      e.emit('mov', execSize, { ...fields, ...operands, compact: false }).reloc = inst.func;
    });
  } else if (op === 'truncate') expandTruncate(e, inst, parts);
  else expandAlu(e, op, inst, parts);
}
