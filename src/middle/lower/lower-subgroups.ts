/**
 * Reduces sub-group operations to the 32-bit ones that the back end has. OpenCL demands that all work-items of a
 * sub-group take part, so the only lanes missing are the last ones, past the end of the work-group.
 */

import type { Builder } from '../../nir/builder.ts';
import { MAX_SUBGROUP_SIZE } from '../../nir/execution-model.ts';
import { identityOf } from '../../nir/identity.ts';
import { type Instr, isBlockAccess } from '../../nir/instr.ts';
import type { IntrinsicOp } from '../../nir/intrinsics.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';

const lane = (b: Builder): Instr => b.intrinsic('load_subgroup_invocation', [], undefined, 32);

/** Applies a data movement to each dword of a scalar. */
function move(b: Builder, op: IntrinsicOp, value: Instr, ...rest: Instr[]): Instr {
  const moveDword = (dword: Instr): Instr => b.intrinsic(op, [dword, ...rest], undefined, 32);
  if (value.bitSize === 1) return b.alu('ine', moveDword(b.alu('b2i32', value)), 0);
  return b.repack(b.repack([value], 32).map(moveDword), value.bitSize)[0];
}

/** The value `distance` lanes down, with `fallback` where there is no such lane. */
function fromBelow(b: Builder, value: Instr, distance: number, use: (below: Instr) => Instr, fallback: Instr): Instr {
  const below = move(b, 'shuffle', value, b.alu('usub_sat', lane(b), distance));
  return b.alu('bcsel', b.alu('uge', lane(b), distance), use(below), fallback);
}

/** Hillis and Steele's scan. Steps beyond the SIMD width fold away once that is known. */
function scan(b: Builder, { op, srcs, attrs, bitSize }: Instr): Instr {
  const combine = attrs.reductionOp!;
  let total = srcs[0];
  for (let distance = 1; distance < MAX_SUBGROUP_SIZE; distance *= 2) {
    total = fromBelow(b, total, distance, (below) => b.alu(combine, below, total), total);
  }
  if (op === 'inclusive_scan') return total;
  if (op === 'exclusive_scan') return fromBelow(b, total, 1, (below) => below, identityOf(b, combine, bitSize));
  const lastLane = b.alu('ufind_msb', b.intrinsic('ballot', [b.bool(true)], undefined, 32));
  return move(b, 'read_invocation', total, lastLane);
}

/** One plain access for each component. */
function lowerBlockAccess(b: Builder, instr: Instr): Instr | null | undefined {
  const isLoad = instr.bitSize > 0;
  const data = isLoad ? instr : instr.srcs[0];
  const isGlobal = instr.info.space === 'global';
  if (isGlobal && [16, 32].includes(data.bitSize) && [1, 2, 4, 8].includes(data.components)) return undefined;
  const base = instr.srcs[isLoad ? 0 : 1];
  const bytes = data.bitSize / 8;
  const [load, store]: IntrinsicOp[] = isGlobal ? ['load_global', 'store_global'] : ['load_shared', 'store_shared'];
  const op = isLoad ? load : store;
  const attrs = { access: instr.attrs.access, alignMul: Math.min(bytes, 4) };
  const size = b.intrinsic('load_subgroup_size', [], undefined, 32);
  const results = Array.from({ length: data.components }, (_, component) => {
    const index = b.alu('iadd', lane(b), b.alu('imul', size, component));
    const address = b.alu('iadd', base, b.u2u(b.alu('imul', index, bytes), base.bitSize));
    return b.intrinsic(op, isLoad ? [address] : [b.channel(data, component), address], attrs, instr.bitSize);
  });
  return isLoad ? b.vec(results) : null;
}

function lowerInstr(b: Builder, instr: Instr): Instr | null | undefined {
  const { op, srcs, bitSize, components } = instr;
  switch (op) {
    case 'shuffle_xor':
    case 'shuffle_up':
    case 'shuffle_down': {
      const combine = ({ shuffle_xor: 'ixor', shuffle_up: 'isub', shuffle_down: 'iadd' } as const)[op];
      return move(b, 'shuffle', srcs[0], b.alu(combine, lane(b), b.u2u(srcs[1], 32)));
    }
    case 'shuffle':
    case 'read_invocation':
    case 'read_first_invocation':
      if (srcs.every((src) => src.bitSize === 32)) return undefined;
      return move(b, op, srcs[0], ...srcs.slice(1).map((index) => b.u2u(index, 32)));
    case 'reduce':
    case 'inclusive_scan':
    case 'exclusive_scan':
      return bitSize === 32 && instr.attrs.reductionOp !== 'imul' ? undefined : scan(b, instr);
    case 'ballot': {
      if (bitSize === 32 && components === 1) return undefined;
      const mask = b.u2u(b.intrinsic('ballot', srcs, undefined, 32), bitSize);
      return b.vec(Array.from({ length: components }, (_, i) => (i ? b.int(0, bitSize) : mask)));
    }
    default:
      return undefined;
  }
}

/** Runs before doubles are lowered, as it spells out their reductions. */
export function lowerSubgroups(fn: NirFunction): boolean {
  return rewrite(fn, lowerInstr);
}

/** Runs after explicit I/O. The hardware has block messages for words and dwords of global memory. */
export function lowerBlockAccesses(fn: NirFunction): boolean {
  return rewrite(fn, (b, instr) => (isBlockAccess(instr) ? lowerBlockAccess(b, instr) : undefined));
}
