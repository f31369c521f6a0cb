/**
 * Wa_14010595310: the lanes of one message must agree on the upper half of their address. So each access runs in a
 * loop, whose every round serves the lanes that agree with the first. There is nearly always one round.
 */

import { analyzeDivergence } from '../../middle/opt/analyze-divergence.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

const PER_LANE_ACCESSES = new Set<string>([
  'load_global',
  'load_global_constant',
  'store_global',
  'global_atomic',
  'global_atomic_swap',
]);

function inRounds(b: Builder, { op, srcs, attrs, bitSize, components }: Instr, address: Instr): Instr | null {
  const high = b.alu('unpack_64_2x32_split_y', address);
  const access = (): Instr[] => {
    const result = b.emit(op, [...srcs], bitSize, components, attrs);
    return bitSize ? b.channels(result) : [];
  };
  const results = b.loop([], (_, breakIf) => {
    const agrees = b.alu('ieq', high, b.intrinsic('read_first_invocation', [high], undefined, 32));
    const nothing = (): Instr[] => (bitSize ? Array.from({ length: components }, () => b.undef(bitSize)) : []);
    breakIf(agrees, b.ifElse(agrees, access, nothing));
    return [];
  });
  return bitSize ? b.vec(results) : null;
}

export function lowerSplitAddresses(fn: NirFunction): boolean {
  analyzeDivergence(fn);
  const addressOf = ({ srcs, info }: Instr): Instr => srcs[info.intrinsic!.addressSrc];
  // Found first, since what replaces an access has no divergence of its own yet.
  const divergent = new Set<Instr>();
  forEachInstr(fn.body, (instr) => {
    if (PER_LANE_ACCESSES.has(instr.op) && addressOf(instr).bitSize === 64 && addressOf(instr).divergent)
      divergent.add(instr);
  });
  return rewrite(fn, (b, instr) => (divergent.has(instr) ? inRounds(b, instr, addressOf(instr)) : undefined));
}
