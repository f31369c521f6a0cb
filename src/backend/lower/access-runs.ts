/** Finds loads, or stores, of one block that lie side by side in memory and may be done at one place. */

import { sizeInBytes } from '../../middle/memory/byte-pieces.ts';
import { type Instr, isVolatile, loadsMemory } from '../../nir/instr.ts';
import type { Block } from '../../nir/shader.ts';

export interface Access {
  readonly instr: Instr;
  /** The address is `base + offset`; without a base, it is constant. */
  readonly base: Instr | null;
  readonly offset: number;
  readonly end: number;
  /** Its place in the block. */
  readonly index: number;
}

/** Reading a few unused bytes costs less than another message. */
const MAX_GAP_BYTES = 8;
/** Bounds the work for each access, and how far a value's life is stretched. */
const MAX_OPEN_GROUPS = 16;
const MAX_GROUP_SIZE = 64;

export const isStore = ({ info }: Instr): boolean => info.access === 'store';
const isPlainAccess = (instr: Instr): boolean => isStore(instr) || loadsMemory(instr);

function describe(instr: Instr, index: number): Access {
  const address = instr.srcs[instr.info.intrinsic!.addressSrc];
  const last = address.op === 'iadd' ? address.srcs[1] : address;
  const hasOffset = last.isConst && last.signedValue >= -(2n ** 30n) && last.signedValue < 2n ** 30n;
  const offset = hasOffset ? Number(last.signedValue) : 0;
  const base = !hasOffset ? address : address.isConst ? null : address.srcs[0];
  return { instr, base, offset, end: offset + sizeInBytes(isStore(instr) ? instr.srcs[0] : instr), index };
}

const mayOverlap = (a: Access, b: Access): boolean => a.base !== b.base || (a.offset < b.end && b.offset < a.end);

/** Accesses with one opcode and base. Loads will move up to the first of them, and stores down to the last. */
interface Group {
  readonly members: Access[];
  /** For loads: the stores that are, or will be moved, after the first of them. A later member would pass those. */
  readonly passed: Set<Access>;
}

function cutIntoRuns({ members }: Group, maxBytes: number): Access[][] {
  const maxGap = isStore(members[0].instr) ? 0 : MAX_GAP_BYTES;
  const runs: Access[][] = [];
  let [start, end] = [Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const access of members.toSorted((a, b) => a.offset - b.offset)) {
    if (access.offset > end + maxGap || access.end - start > maxBytes) {
      runs.push([]);
      start = end = access.offset;
    }
    runs[runs.length - 1].push(access);
    end = Math.max(end, access.end);
  }
  return runs;
}

const newGroup = (access: Access): Group => ({ members: [access], passed: new Set() });
const holdsStores = ({ members }: Group): boolean => isStore(members[0].instr);
const isFor = ({ members: [first] }: Group, { instr, base }: Access): boolean =>
  first.instr.op === instr.op && first.base === base;

/** Whether the group may take more members, now that `access` has come. */
function staysOpen(group: Group, access: Access): boolean {
  const { members, passed } = group;
  const conflicts = (other: Access): boolean =>
    other.instr.info.space === access.instr.info.space && mayOverlap(other, access);
  if (members.length + passed.size >= MAX_GROUP_SIZE) return false;
  return holdsStores(group) ? !members.some(conflicts) : !(isFor(group, access) && [...passed].some(conflicts));
}

/** Every plain access of the block is in one run. A run is sorted by offset; stores in it do not overlap. */
export function findAccessRuns(block: Block, maxBytes: (access: Access) => number): Access[][] {
  const groups: Group[] = [];
  let open: Group[] = [];
  for (const [index, instr] of block.instrs.entries()) {
    if (!isPlainAccess(instr) || isVolatile(instr)) {
      if (isPlainAccess(instr)) groups.push(newGroup(describe(instr, index)));
      if (instr.info.behaviour === 'effect' || instr.info.behaviour === 'load') open = [];
      continue;
    }
    const access = describe(instr, index);
    open = open.filter((group) => staysOpen(group, access));
    let own = open.find((group) => isFor(group, access));
    if (own) own.members.push(access);
    else {
      own = newGroup(access);
      groups.push(own);
      open = [...open.slice(1 - MAX_OPEN_GROUPS), own];
    }
    if (!isStore(instr)) continue;
    // The earlier stores of its group come down to here with it.
    for (const group of open) if (!holdsStores(group)) for (const store of own.members) group.passed.add(store);
  }
  return groups.flatMap((group) => cutIntoRuns(group, maxBytes(group.members[0])));
}
