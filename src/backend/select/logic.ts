/** Bitwise logic on 32 bits. Where the GPU has `bfn`, two or three operations on three values become one. */

import type { Instr } from '../../nir/instr.ts';
import type { Builder } from '../ir/builder.ts';
import type { MachineOp, Operand } from '../ir/ir.ts';
import type { Rule, Rules, Selector } from './selector.ts';
import { integerSource, logicSource } from './sources.ts';

/** What each operation makes of its sources' truth tables. */
const TRUTH: Partial<Record<Instr['op'], (a: number, b: number, c: number) => number>> = {
  iand: (a, b) => a & b,
  ior: (a, b) => a | b,
  ixor: (a, b) => a ^ b,
  inot: (a) => ~a,
  bitfield_select: (mask, insert, base) => (mask & insert) | (~mask & base),
};
const SOURCE_TABLES = [0xaa, 0xcc, 0xf0];
const MAX_OPERATIONS = 6;

/** The operations under `root` that one instruction can take over, and the values that they start from. */
function findTree(s: Selector, root: Instr): { inner: Instr[]; leaves: Instr[] } {
  const inner = [root];
  let best = { inner: [root], leaves: [...new Set(root.srcs)] };
  // A tree may have four leaves on the way to three, as `x & y | ~x & z` has.
  for (let leaves = best.leaves; inner.length < MAX_OPERATIONS; ) {
    const next = leaves.find(
      (leaf) =>
        leaf.op in TRUTH && (leaf.op === 'inot' || s.isFoldable(leaf)) && s.isPerLane(leaf) === s.isPerLane(root),
    );
    if (!next) break;
    inner.push(next);
    leaves = [...new Set([...leaves, ...next.srcs])].filter((leaf) => !inner.includes(leaf));
    if (leaves.length <= SOURCE_TABLES.length) best = { inner: [...inner], leaves };
  }
  return best;
}

function asOneFunction(s: Selector, b: Builder, root: Instr): Operand | null {
  if (!s.target.hasBfn || b.isScalar) return null;
  const { inner, leaves } = findTree(s, root);
  // The plain instructions can invert a source.
  if (root.op !== 'bitfield_select' && inner.slice(1).every(({ op }) => op === 'inot')) return null;
  const tableOf = (value: Instr): number =>
    SOURCE_TABLES[leaves.indexOf(value)] ?? TRUTH[value.op]!(...(value.srcs.map(tableOf) as [number, number, number]));
  const [x, y = x, z = x] = leaves.map((leaf) => b.inRegister(s.value(leaf)));
  const inst = b.emit('bfn', b.temp(), [x, y, z]);
  inst.func = tableOf(root) & 0xff;
  return inst.dst;
}

function binary(op: MachineOp): Rule {
  return (s, b, { srcs }) => {
    const [x, y] = srcs.map((src) => (src.op === 'inot' ? logicSource(s, src) : integerSource(s, src, 'ud')));
    return b.binary(op, 'ud', x, y);
  };
}

const PLAIN_RULES: Record<string, Rule> = {
  iand: binary('and'),
  ior: binary('or'),
  ixor: binary('xor'),
  inot: (s, b, { srcs: [x] }) => b.unary('not', 'ud', s.value(x)).dst,
  bitfield_select(s, b, instr) {
    const [mask, insert, base] = instr.srcs.map((src) => s.value(src));
    return b.binary('xor', 'ud', b.binary('and', 'ud', b.binary('xor', 'ud', insert, base), mask), base);
  },
};

export const LOGIC_RULES: Rules = Object.fromEntries(
  Object.entries(PLAIN_RULES).map(([op, plain]): [string, Rule] => [
    op,
    (s, b, instr) => asOneFunction(s, b, instr) ?? plain(s, b, instr),
  ]),
);
