/** A dword that shifts, masks and `ior`s put together from whole bytes or words takes one narrow move for each. */

import type { Ranges } from '../../middle/opt/ranges.ts';
import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';

const MAX_TERMS = 4;
const EXTRACTED_BITS: Record<string, number> = { extract_u8: 8, extract_u16: 16 };

const maskOf = (bits: number, at: number): number => (2 ** bits - 1) << at;

/** The `bits` of `value` from bit `at` on, read from as far back as they are unchanged. */
function fieldOf(b: Builder, value: Instr, bits: number, at: number): Instr {
  const { op } = value;
  const [x, y] = value.srcs;
  const mask = maskOf(bits, at);
  if (value.isConst) return b.int((value.low & mask) >>> at, bits);
  if (op === 'u2u32' && x.bitSize === bits && at === 0) return x;
  if (op === 'iand' && y.isConst && (y.low & mask) === mask) return fieldOf(b, x, bits, at);
  if (y?.isConst && x.bitSize === 32) {
    const width = EXTRACTED_BITS[op] ?? 0;
    let from = -1;
    if (op === 'ishl') from = at - (y.low & 31);
    else if (op === 'ushr' || op === 'ishr') from = at + (y.low & 31);
    else if (at + bits <= width) from = at + y.low * width;
    if (from >= 0 && from < 32 && from % bits === 0) return fieldOf(b, x, bits, from);
  }
  return b.u2u(at === 0 ? value : b.alu(bits === 8 ? 'extract_u8' : 'extract_u16', value, at / bits), bits);
}

export class FieldPacker {
  private readonly ranges: Ranges;
  private readonly uses: Uint32Array;
  /** For each `ior` with one use, or what has replaced it, the values that it joins. */
  private readonly terms = new Map<Instr, Instr[]>();

  constructor(ranges: Ranges, uses: Uint32Array) {
    this.ranges = ranges;
    this.uses = uses;
  }

  /** Takes each 32-bit `ior` in the order of the code. */
  pack(b: Builder, ior: Instr): Instr | undefined {
    const terms = ior.srcs.flatMap((src) => this.terms.get(src) ?? src);
    if (terms.length > MAX_TERMS || !ior.divergent) return undefined;
    const isShifted = terms.some(({ op }) => op === 'ishl');
    const packed = isShifted ? (this.asFields(b, terms, 8) ?? this.asFields(b, terms, 16)) : undefined;
    if (this.uses[ior.id] === 1) this.terms.set(packed ?? ior, terms);
    return packed;
  }

  /** No two terms may share a field, and only a constant may lie in several. */
  private asFields(b: Builder, terms: Instr[], bits: number): Instr | undefined {
    const variables = terms.filter(({ isConst }) => !isConst);
    if (variables.length <= 16 / bits) return undefined;
    const owners = Array.from({ length: 32 / bits }, (_, i) =>
      terms.filter((term) => (this.ranges.ones(term) & maskOf(bits, i * bits)) !== 0),
    );
    const fieldsIn = (term: Instr): number => owners.filter(([owner]) => owner === term).length;
    if (owners.some(({ length }) => length > 1) || variables.some((term) => fieldsIn(term) > 1)) return undefined;
    const fields = owners.map(([owner = b.int(0)], i) => fieldOf(b, owner, bits, i * bits));
    return b.alu(bits === 8 ? 'pack_32_4x8_split' : 'pack_32_2x16_split', ...fields);
  }
}
