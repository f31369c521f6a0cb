/**
 * Keeps the sums that only make addresses as 64-bit operations, on a GPU that has them. A message wants the halves of
 * an address interleaved, as those operations leave them. Other 64-bit integers are better off as separate halves:
 * the hardware has no logic, comparison or product for them, and interleaving costs more than a carry does.
 */

import { Ranges } from '../../middle/opt/ranges.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { countUses, forEachInstr } from '../../nir/walk.ts';

/** The 64-bit sums whose every use is an address, or another such sum. */
function findAddressSums(fn: NirFunction): Set<Instr> {
  const otherUses = countUses(fn);
  const sums = new Set<Instr>();
  const useAsAddress = (value: Instr | null): void => {
    for (const work = value ? [value] : []; work.length > 0; ) {
      const next = work.pop()!;
      if (next.op !== 'iadd' || next.bitSize !== 64 || --otherUses[next.id] > 0) continue;
      sums.add(next);
      work.push(...next.srcs);
    }
  };
  forEachInstr(fn.body, ({ info, srcs }) => useAsAddress(info.intrinsic && srcs[info.intrinsic.addressSrc]));
  return sums;
}

const isScaled = ({ op, srcs }: Instr): boolean => op === 'ishl' && srcs[1].isConst;
const isExtended = ({ op, srcs }: Instr): boolean => (op === 'u2u64' || op === 'i2i64') && srcs[0].bitSize <= 32;
const isSmall = (value: Instr): boolean => value.isConst && BigInt.asIntN(32, value.value) === value.signedValue;

/** How much of its work the sum can do itself, if the term is its offset. */
function savingsOf(term: Instr): number {
  return isSmall(term) ? 4 : 2 * Number(isScaled(term)) + Number(isExtended(isScaled(term) ? term.srcs[0] : term));
}

function offsetAddress(b: Builder, [x, y]: Instr[], ranges: Ranges): Instr {
  const [base, term] = savingsOf(x) > savingsOf(y) ? [y, x] : [x, y];
  const [value, shift] = isScaled(term) ? [term.srcs[0], term.srcs[1].low & 63] : [term, 0];
  const isSigned = isSmall(value) || value.op === 'i2i64';
  let offset = isSmall(value) ? b.int(value.low) : value;
  if (isExtended(value)) offset = isSigned ? b.i2i(value.srcs[0], 32) : b.u2u(value.srcs[0], 32);
  // A shift of 32 bits writes half as much as one of 64.
  if (shift > 0 && offset.bitSize === 32 && ranges.max(offset) * 2 ** shift < 2 ** 31)
    return b.intrinsic('offset_address', [base, b.alu('ishl', offset, shift), b.int(0)], undefined, 64);
  const op = isSigned ? 'offset_address_signed' : 'offset_address';
  return b.intrinsic(op, [base, offset, b.int(shift)], undefined, 64);
}

export function optWideAddresses(fn: NirFunction, { info }: Shader): boolean {
  const [sums, ranges] = [findAddressSums(fn), new Ranges(fn, info)];
  return rewrite(fn, (b, instr) => (sums.has(instr) ? offsetAddress(b, instr.srcs, ranges) : undefined));
}
