/** The loads and stores that a sub-group makes together, from one address. */

import type { Access } from '../../hardware/messages/message.ts';
import type { Instr } from '../../nir/instr.ts';
import { type Operand, part, type Reg, type RegShape, retype, view } from '../ir/ir.ts';
import { gather, send } from '../ir/messages.ts';
import { blockAddress, cachingOf, guard, partsOf, placeOf } from './memory.ts';
import type { Rules, Selector } from './selector.ts';
import { fromFirstLane } from './subgroups.ts';

/** The message that moves `count` dwords, from dword `first` of the block on. `place` holds them. */
type Transfer = (first: number, count: number, place: Operand) => void;

function transferOf(s: Selector, instr: Instr): Transfer {
  const { hasScalarBlocks, hasAddressOffsets, maxLanes } = s.target.port;
  const isStore = instr.bitSize === 0;
  const address = s.dwords(instr.srcs.at(-1)!).map((dword) => fromFirstLane(s, dword));
  // The data ports take a block's channels from the execution size.
  const lanes = hasScalarBlocks ? 1 : Math.min(s.program.simd, maxLanes);
  return (first, count, place) => {
    const offsetBytes = 4 * first;
    const isInMessage = hasAddressOffsets && address.length === 2 && first > 0;
    const message: Access = {
      kind: isStore ? 'store' : 'load',
      ...placeOf('global', instr),
      form: isStore && !hasScalarBlocks ? 'owords' : 'block',
      elementBytes: 4,
      count,
      ...cachingOf(s, instr),
      ...(isInMessage && { offsetBytes }),
    };
    const header = blockAddress(s, address, isInMessage ? 0 : offsetBytes);
    const inst = send(s.channels(lanes), message, isStore ? [header, place] : [header], null, lanes);
    if (!isStore) inst.dst = place;
    guard(s, inst);
  };
}

/** Moves whole components in as few messages as hold them. */
function moveDwords(s: Selector, transfer: Transfer, components: number, data: Operand[] | null): Operand[] {
  const { simd } = s.program;
  const step = Math.min(components, s.target.port.maxBlockDwords / simd);
  const shape: RegShape = { kind: 'vector', components: step, laneGroup: simd };
  // One register for all the messages, so that a matrix product can take it as it is.
  const result = data ? null : s.program.newReg({ ...shape, components });
  for (let first = 0; first < components; first += step) {
    const place = data
      ? gather(s.lanes, data.slice(first, first + step), shape)
      : view(part(result!, first), { count: step });
    transfer(first * simd, step * simd, place);
  }
  return result ? partsOf(result) : [];
}

/** In memory, and so in a message, the lanes' words lie side by side. */
function moveWords(s: Selector, transfer: Transfer, components: number, data: Operand[] | null): Operand[] {
  const { simd } = s.program;
  const rowDwords = simd / 2;
  const step = Math.min(components, s.target.port.maxBlockDwords / rowDwords);
  const rowOf = (rows: Reg, i: number): Operand => view(part(rows, i * rowDwords), { type: 'uw', strideBytes: 2 });
  const results: Operand[] = [];
  for (let first = 0; first < components; first += step) {
    const count = step * rowDwords;
    const rows = s.program.newReg({ kind: 'block', components: count, pinned: true });
    for (let i = 0; data && i < step; i++) s.channels(simd).mov(rowOf(rows, i), retype(data[first + i], 'uw'));
    transfer(first * rowDwords, count, view(part(rows), { count }));
    for (let i = 0; !data && i < step; i++) results.push(s.lanes.copy(rowOf(rows, i), 'uw'));
  }
  return results;
}

function moveBlock(s: Selector, instr: Instr, data: Instr | null): Operand[] {
  const { bitSize, components } = data ?? instr;
  return (bitSize === 16 ? moveWords : moveDwords)(s, transferOf(s, instr), components, data && s.dwords(data));
}

export const BLOCK_RULES: Rules = {
  load_global_block_intel: (s, _, instr) => moveBlock(s, instr, null),
  store_global_block_intel(s, _, instr) {
    moveBlock(s, instr, instr.srcs[0]);
    return null;
  },
};
