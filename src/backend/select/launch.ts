/** How a thread starts and ends: the launch ABI of docs/abi.md. */

import { pushDwords } from '../../abi/mesa/prog-data.ts';
import { GRF_BYTES, GRF_COUNT, GRF_DWORDS } from '../../hardware/isa/operand.ts';
import type { Access } from '../../hardware/messages/message.ts';
import type { Instr } from '../../nir/instr.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { invariant } from '../../support/errors.ts';
import { discard, imm, type Operand, part, type Reg, view } from '../ir/ir.ts';
import { newResult, send } from '../ir/messages.ts';
import { dwordsOf } from '../ir/thread-values.ts';
import { awaitFence, sendFence } from './memory.ts';
import type { Rules, Selector } from './selector.ts';

const GROUP_ID_DWORDS = [1, 6, 7];
const MAX_BLOCK_GRFS = 8;

function pushDwordsRead(s: Selector, { op, srcs: [offset], attrs, components, bitSize }: Instr): number[] {
  if (op === 'load_subgroup_id' && s.target.pushesRegisters) return [pushDwords(s.shader)];
  if (op !== 'load_uniform') return [];
  const bytes = (attrs.base ?? 0) + offset.low;
  invariant(offset.isConst && bytes % 4 === 0 && bitSize === 32, 'load_uniform must read dwords at a constant offset');
  return Array.from({ length: components }, (_, i) => bytes / 4 + i);
}

function holdsPushData(s: Selector, reg: Reg, firstGrf: number): void {
  for (let i = 0; i < reg.components; i++) s.pushData[firstGrf * GRF_DWORDS + i] = part(reg, i);
}

/** Loads each run of used GRFs, in blocks of a size that messages have. */
function loadPushData(s: Selector, used: boolean[]): void {
  const newAddress = (): Operand => part(s.program.newReg({ kind: 'block' }));
  const base = s.scalar.emit('and', newAddress(), [s.thread.header(0), imm(~63)]).dst;
  for (let first = used.indexOf(true); first >= 0; ) {
    let grfs = 1;
    while (grfs < MAX_BLOCK_GRFS && first + grfs * 2 <= used.length && used.includes(true, first + grfs)) grfs *= 2;
    const message: Access = { kind: 'load', space: 'state', form: 'block', elementBytes: 4, count: grfs * GRF_DWORDS };
    const address = first ? s.scalar.emit('add', newAddress(), [base, imm(first * GRF_BYTES)]).dst : base;
    const result = newResult(s.scalar, message);
    send(s.scalar, message, [address], result).ordering = 'constant';
    holdsPushData(s, result, first);
    first = used.indexOf(true, first + grfs);
  }
}

export function startThread(s: Selector): void {
  const used: boolean[] = [];
  forEachInstr(s.shader.entry!.body, (instr) => {
    if (instr.info.intrinsic) for (const dword of pushDwordsRead(s, instr)) used[Math.floor(dword / GRF_DWORDS)] = true;
  });
  s.scalar.emit('define', part(s.program.threadHeader), []);
  if (!s.target.pushesRegisters) {
    loadPushData(s, used);
    return;
  }
  used.forEach((_, grf) => {
    const reg = s.program.fixedGrf(1 + grf);
    s.scalar.emit('define', part(reg), []);
    holdsPushData(s, reg, grf);
  });
}

export function endThread(s: Selector): void {
  const { errata } = s.target;
  s.position = null;
  if (errata.fenceBeforeEnd && s.hasUncachedWrite) {
    const flush = errata.emptyFlushNarrowsFence ? 'none6' : 'none';
    awaitFence(s, sendFence(s, { kind: 'fence', space: 'global', scope: 'tile', flush }));
  }
  const payload = s.program.fixedGrf(GRF_COUNT - 1);
  const b = s.channels(GRF_DWORDS);
  b.mov(dwordsOf(payload), dwordsOf(s.program.threadHeader));
  // Naming r0 keeps it intact for as long as the thread may be preempted.
  send(b, { kind: 'end' }, [part(payload), discard(), s.thread.header(0)], null, b.width);
}

const pushed = (s: Selector, instr: Instr): Operand[] => pushDwordsRead(s, instr).map((dword) => s.pushData[dword]);

export const LAUNCH_RULES: Rules = {
  load_uniform: (s, _, instr) => pushed(s, instr),
  load_workgroup_id: (s) => GROUP_ID_DWORDS.map((dword) => s.thread.header(dword)),
  load_subgroup_id: (s, _, instr) =>
    s.target.pushesRegisters ? pushed(s, instr) : s.scalar.copy(view(s.thread.header(2), { type: 'ub' })),
  load_subgroup_invocation: (s) => s.lanes.copy(s.thread.laneIndices()),
  load_reloc_const_intel(s, _, { attrs }) {
    const inst = s.scalar.emit('reloc', s.scalar.temp(), []);
    inst.func = attrs.paramIdx ?? 0;
    return inst.dst;
  },
};
