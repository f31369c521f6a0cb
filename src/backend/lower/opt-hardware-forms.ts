/** Picks the forms that the hardware does best. It comes last, as they hide things from general algebra. */

import { Ranges } from '../../middle/opt/ranges.ts';
import { type Rule, RuleSet, rule } from '../../middle/opt/rule.ts';
import type { Builder } from '../../nir/builder.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { countUses } from '../../nir/walk.ts';
import { FieldPacker } from './pack-fields.ts';

const BYTES = [0, 1, 2, 3];

/** A byte or word of a register can be read in place, and a multiply by 16 bits costs half as much. */
export const HARDWARE_RULES: Rule[] = [
  rule('ushr(x@32, 24)', 'extract_u8(x, 3)'),
  rule('ishr(x@32, 24)', 'extract_i8(x, 3)'),
  rule('ushr(x@32, 16)', 'extract_u16(x, 1)'),
  rule('ishr(x@32, 16)', 'extract_i16(x, 1)'),
  rule('extract_i8(ishl(x@32, 24), 3)', 'extract_i8(x, 0)'),
  rule('extract_i16(ishl(x@32, 16), 1)', 'extract_i16(x, 0)'),
  rule('iand(x@32, 255)', 'extract_u8(x, 0)'),
  rule('iand(x@32, 65535)', 'extract_u16(x, 0)'),
  ...['u', 'i'].flatMap((sign) => [
    rule(`extract_${sign}8(ushr(x@32, 8), 0)`, `extract_${sign}8(x, 1)`),
    rule(`extract_${sign}8(extract_u16(x@32, 1), 0)`, `extract_${sign}8(x, 2)`),
    rule(`extract_${sign}16(extract_u16(x@32, 1), 0)`, `extract_${sign}16(x, 1)`),
    ...BYTES.map((byte) => rule(`extract_${sign}8(extract_u8(x@32, ${byte}), 0)`, `extract_${sign}8(x, ${byte})`)),
  ]),
  rule('imul(x@32, y)', 'umul_32x16(x, y)', {
    when: ({ x, y }, ranges) => !x.isConst && !y.isConst && ranges.max(y) <= 0xffff,
  }),
  ...['extract_i16(y, #n)', 'extract_i8(y, #n)'].map((small) =>
    rule(`imul(x@32, ${small})`, `imul_32x16(x, ${small})`, { when: ({ x }) => !x.isConst }),
  ),
];

const RULES = new RuleSet(HARDWARE_RULES);

function fuseMultiplyAdd(b: Builder, add: Instr, uses: Uint32Array): Instr | undefined {
  const mayFuse = ({ flags }: Instr): boolean => (flags & (FLAG.contract | FLAG.fastMath)) !== 0;
  if (!mayFuse(add)) return undefined;
  for (const [i, term] of add.srcs.entries()) {
    const product = term.op === 'fneg' ? term.srcs[0] : term;
    if (product.op !== 'fmul' || !mayFuse(product) || uses[product.id] > 1 || uses[term.id] > 1) continue;
    const [x, y] = product.srcs;
    return b.alu('ffma', x, term === product ? y : b.alu('fneg', y), add.srcs[1 - i]);
  }
  return undefined;
}

export function optHardwareForms(fn: NirFunction, shader: Shader): boolean {
  const uses = countUses(fn);
  const ranges = new Ranges(fn, shader.info);
  const packer = new FieldPacker(ranges, uses);
  return rewrite(fn, (b, instr) => {
    if (instr.op === 'fadd') return fuseMultiplyAdd(b, instr, uses);
    if (instr.op === 'ior' && instr.bitSize === 32) return packer.pack(b, instr);
    let result = instr;
    for (let next = RULES.apply(b, result, ranges); next; next = RULES.apply(b, result, ranges)) result = next;
    return result === instr ? undefined : result;
  });
}
