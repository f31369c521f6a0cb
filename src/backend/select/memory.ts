/** Loads, stores and barriers. */

import { SYNC } from '../../hardware/isa/opcodes.ts';
import type { Access, Fence, Message } from '../../hardware/messages/message.ts';
import { alignmentOf, type Instr, isVolatile, SCOPE, SEMANTICS } from '../../nir/instr.ts';
import { invariant } from '../../support/errors.ts';
import type { Builder } from '../ir/builder.ts';
import { discard, type Inst, imm, negated, type Operand, part, type Reg, type RegShape, retype } from '../ir/ir.ts';
import {
  accessScratch,
  gather,
  gatherAddress,
  laneShape,
  messageLanes,
  newResult,
  scratchCountsDwords,
  scratchLaneOffsets,
  send,
} from '../ir/messages.ts';
import { zeroedGrf } from '../ir/thread-values.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { fromFirstLane } from './subgroups.ts';
import { withConstantOffset } from './wide.ts';

export type Space = 'global' | 'shared';

export const partsOf = (reg: Reg): Operand[] => Array.from({ length: reg.components }, (_, i) => part(reg, i));

/**
 * A message for the whole thread must not go out from a block that no lane entered (Wa_1407528679): its address may be
 * junk, and a barrier would never complete. In convergent code lane 0 masks a scalar access; the rest take a flag.
 */
export function guard(s: Selector, inst: Inst): Inst {
  const { nested, convergent } = s.block;
  const isMasked = inst.width === 0 || (inst.width === 1 && convergent && inst.message!.kind !== 'barrier');
  if (s.target.errata.runsDisabledBlocks && nested && !isMasked) inst.flagOut = s.lanes.newFlag();
  return inst;
}

/** Where a store must be fenced unless it is written back, accesses name their policy, as Intel's do. */
export function cachingOf({ target }: Selector, instr: Instr): Pick<Access, 'caching'> {
  if (isVolatile(instr)) return { caching: 'uncached' };
  return target.errata.fenceUncachedBeforeEnd ? { caching: 'cached' } : {};
}

export function placeOf(space: Space, { attrs: { surface } }: Instr): Pick<Access, 'space' | 'surface'> {
  return surface === undefined ? { space } : { space: 'surface', surface };
}

/** The message with which `instr` loads or stores `data`. */
function accessOf(s: Selector, b: Builder, space: Space, data: Instr, instr: Instr): Access {
  const { bitSize, components } = data;
  const isAligned = bitSize === 32 && alignmentOf(instr.attrs) >= 4;
  invariant(bitSize <= 32 && (isAligned || components === 1), `no message has ${components} × ${bitSize} bits`);
  const elementBytes = (bitSize / 8) as 1 | 2 | 4;
  const form = !isAligned ? 'scalar' : b.isScalar && s.target.port.hasScalarBlocks ? 'block' : 'vector';
  const caching = space === 'global' && cachingOf(s, instr);
  return {
    kind: data === instr ? 'load' : 'store',
    ...placeOf(space, instr),
    form,
    elementBytes,
    count: components,
    ...caching,
  };
}

export function addressPayload(s: Selector, b: Builder, address: Instr): Operand {
  return s.reuse(`address ${address.id} ${b.width}`, () => gatherAddress(b, s.dwords(address)));
}

/** Whole owords from an address that all lanes share. */
function loadOwords(s: Selector, b: Builder, instr: Instr): Operand[] {
  const count = instr.components;
  const message: Access = { kind: 'load', ...placeOf('global', instr), form: 'block', elementBytes: 4, count };
  const address = s.dwords(instr.srcs[0]).map((dword) => fromFirstLane(s, dword));
  const result = newResult(b, message);
  const lanes = Math.min(Math.max(count, s.target.port.minPayloadLanes), s.program.simd);
  guard(s, send(s.channels(lanes), message, [blockAddress(s, address, 0)], result, lanes)).ordering = orderingOf(instr);
  return partsOf(result).map((dword) => (b.isScalar ? dword : b.copy(dword)));
}

const orderingOf = (instr: Instr): Inst['ordering'] =>
  isVolatile(instr) ? 'volatile' : instr.op === 'load_global_constant' ? 'constant' : 'normal';

function load(space: Space): Rule {
  return (s, b, instr) => {
    const isOwords =
      instr.components > 4 || (instr.components === 4 && b.isScalar && instr.attrs.surface !== undefined);
    if (isOwords && !s.target.port.hasScalarBlocks) return loadOwords(s, b, instr);
    const [message, address] = withConstantOffset(b, accessOf(s, b, space, instr, instr), instr.srcs[0]);
    const result = newResult(b, message);
    const inst = guard(s, send(b, message, [addressPayload(s, b, address)], result));
    inst.ordering = orderingOf(instr);
    return partsOf(result);
  };
}

function store(space: Space): Rule {
  return (s, _, instr) => {
    const [data, address] = instr.srcs;
    const b = s.isPerLane(data) || s.isPerLane(address) ? s.lanes : s.scalar;
    const [message, base] = withConstantOffset(b, accessOf(s, b, space, data, instr), address);
    const { components } = data;
    const shape: RegShape =
      message.form === 'block' ? { kind: 'block', components } : laneShape(b, messageLanes(b), components);
    guard(s, send(b, message, [addressPayload(s, b, base), gather(b, s.dwords(data), shape)], null));
    return null;
  };
}

/** Scratch interleaves the lanes by the dword, so that they share cache lines when they use the same offset. */
function scratchAddress(s: Selector, offset: Instr, elementBytes: number): Operand {
  const { lanes: b, program } = s;
  const laneOffsets = scratchLaneOffsets(b, s.thread, elementBytes);
  const scale = program.simd / (scratchCountsDwords(b, elementBytes) ? 4 : 1);
  if (offset.isFloating) return b.binary('add', 'ud', laneOffsets, imm((offset.low & ~3) * scale + (offset.low & 3)));
  const bytes = s.value(offset);
  if (elementBytes === 4) return b.ternary('mad', 'ud', laneOffsets, bytes, imm(scale)).dst;
  const once = s.builderFor(offset);
  const row = once.ternary('mad', 'ud', bytes, once.binary('and', 'ud', bytes, imm(~3)), imm(scale - 1)).dst;
  return b.binary('add', 'ud', row, laneOffsets);
}

function accessPrivate(s: Selector, instr: Instr, offset: Instr, data: Instr | null): Operand[] {
  const { bitSize, components } = data ?? instr;
  const elementBytes = (bitSize / 8) as 1 | 2 | 4;
  invariant(bitSize <= 32 && alignmentOf(instr.attrs) >= elementBytes, `${instr.op} is not naturally aligned`);
  const rowSize = s.program.simd * (scratchCountsDwords(s.lanes, elementBytes) ? 1 : 4);
  const first = scratchAddress(s, offset, elementBytes);
  return Array.from({ length: components }, (_, i) => {
    const address = i ? s.lanes.binary('add', 'ud', first, imm(i * rowSize)) : first;
    return accessScratch(s.lanes, s.thread, elementBytes, address, data && s.dwords(data)[i]);
  });
}

export function blockAddress(s: Selector, address: Operand[], offsetBytes: number): Operand {
  const b = s.scalar;
  const [low, high] = address;
  let halves = address;
  if (offsetBytes > 0) {
    const sum = b.binary('add', 'ud', low, imm(offsetBytes));
    halves = [sum];
    if (high)
      halves.push(b.binary('add', 'd', negated(b.compareToMask('l', sum, imm(offsetBytes))), retype(high, 'd')));
  }
  if (s.target.port.hasScalarBlocks) return gatherAddress(b, halves);
  // Of a surface's header, the port reads nothing but the offset.
  if (!high) return b.mov(part(s.program.newReg({ kind: 'block', components: 3 }), 2), retype(halves[0], 'ud')).dst;
  const header = zeroedGrf(s);
  for (const i of [0, 1]) b.mov(part(header, i), retype(halves[i], 'ud'));
  return part(header);
}

export function sendFence(s: Selector, fence: Message): Reg {
  const result = s.program.newReg({ kind: 'block', pinned: true });
  send(s.scalar, fence, [s.thread.header(0)], result);
  return result;
}

/** Reading a fence's result stalls the thread until the fence is done. */
export function awaitFence(s: Selector, result: Reg): void {
  s.scalar.mov(discard(), part(result));
}

function isOneThread({ shader, program }: Selector): boolean {
  const [x, y, z] = shader.info.workgroupSize;
  return x > 0 && x * y * z <= program.simd;
}

function fence(s: Selector, { attrs: { memoryScope = 0, memoryModes = [], memorySemantics = 0 } }: Instr): void {
  if (memoryScope === SCOPE.none) return;
  const fences: Fence[] = [];
  if (memoryModes.includes('mem_global')) {
    const reachesDevice = memoryScope > SCOPE.workgroup;
    fences.push({ kind: 'fence', space: 'global', ...(reachesDevice && { scope: 'tile', flush: 'evict' }) });
  }
  // A thread's messages to shared memory stay in order.
  const fencesShared = memoryModes.includes('mem_shared') && !isOneThread(s);
  if (fencesShared) fences.push({ kind: 'fence', space: 'shared' });
  const acquires = (memorySemantics & SEMANTICS.acquire) !== 0;
  // A fence orders writes. Loads that are still on their way must arrive first.
  if (fences.length > 0 && (acquires || (fencesShared && s.target.errata.drainBeforeSharedFence))) {
    s.scalar.emit('sync', discard(), []).func = SYNC.allwr;
  }
  for (const result of fences.map((message) => sendFence(s, message))) awaitFence(s, result);
}

export const MEMORY_RULES: Rules = {
  load_global: load('global'),
  load_global_constant: load('global'),
  load_shared: load('shared'),
  store_global: store('global'),
  store_shared: store('shared'),
  load_scratch: (s, _, instr) => accessPrivate(s, instr, instr.srcs[0], null),
  store_scratch(s, _, instr) {
    accessPrivate(s, instr, instr.srcs[1], instr.srcs[0]);
    return null;
  },
  barrier(s, _, instr) {
    fence(s, instr);
    if ((instr.attrs.executionScope ?? 0) < SCOPE.workgroup || isOneThread(s)) return null;
    guard(s, send(s.scalar, { kind: 'barrier' }, [s.thread.barrierPayload()], null));
    return null;
  },
};
