/** How a thread starts and ends, and what it reads of its inputs. */

import type { Instr } from '../../nir/instr.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { invariant } from '../../support/errors.ts';
import { discard, part, view } from '../ir/ir.ts';
import { send } from '../ir/messages.ts';
import { dwordsOf } from '../ir/thread-values.ts';
import type { InputReads } from '../launch-abi.ts';
import { closingFences } from './closing-fences.ts';
import { awaitFence, sendFence } from './memory.ts';
import type { Rules, Selector } from './selector.ts';

const GROUP_ID_DWORDS = [1, 6, 7];

function uniformDwords({ srcs: [offset], attrs, components, bitSize }: Instr): number[] {
  const bytes = (attrs.base ?? 0) + offset.low;
  invariant(offset.isConst && bytes % 4 === 0 && bitSize === 32, 'load_uniform must read dwords at a constant offset');
  return Array.from({ length: components }, (_, i) => bytes / 4 + i);
}

export function findInputReads(fn: NirFunction): InputReads {
  const dwords = new Set<number>();
  let threadIndex = false;
  let localIdAxes = 0;
  forEachInstr(fn.body, (instr) => {
    const { op, attrs } = instr;
    if (op === 'load_uniform') for (const dword of uniformDwords(instr)) dwords.add(dword);
    else if (op === 'load_subgroup_id') threadIndex = true;
    else if (op === 'load_given_local_id' || op === 'load_first_local_id') {
      localIdAxes = Math.max(localIdAxes, (attrs.component ?? 0) + 1);
    }
  });
  return { dwords: [...dwords].sort((a, b) => a - b), threadIndex, localIdAxes };
}

export function endThread(s: Selector): void {
  s.position = null;
  for (const result of closingFences(s.program).map((fence) => sendFence(s, fence))) awaitFence(s, result);
  const payload = s.program.fixedGrf(s.target.grfCount - 1);
  const b = s.channels(s.target.grfDwords);
  b.mov(dwordsOf(payload), dwordsOf(s.program.threadHeader));
  // Naming r0 keeps it intact for as long as the thread may be preempted.
  send(b, { kind: 'end' }, [part(payload), discard(), s.thread.header(0)], null, b.width);
}

export const LAUNCH_RULES: Rules = {
  load_uniform: (s, _, instr) => uniformDwords(instr).map((dword) => s.inputs.uniforms[dword]),
  load_workgroup_id: (s) => GROUP_ID_DWORDS.map((dword) => s.thread.header(dword)),
  load_subgroup_id: (s) => s.inputs.threadIndex(s),
  load_subgroup_invocation: (s) => s.lanes.copy(s.thread.laneIndices()),
  load_given_local_id: (s, _, { attrs }) => s.lanes.copy(s.inputs.localIds[attrs.component ?? 0]),
  load_first_local_id: (s, _, { attrs }) =>
    s.scalar.copy(
      view(s.inputs.localIds[attrs.component ?? 0], { offsetBytes: 2 * (attrs.base ?? 0), strideBytes: 0 }),
    ),
  load_reloc_const_intel(s, _, { attrs }) {
    const inst = s.scalar.emit('reloc', s.scalar.temp(), []);
    inst.func = attrs.paramIdx ?? 0;
    return inst.dst;
  },
};
