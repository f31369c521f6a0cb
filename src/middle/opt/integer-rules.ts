/** Integer algebra. No rule makes an operation, or a width, that lowering has removed and its pattern lacks. */

import type { AluOp } from '../../nir/alu-ops.ts';
import type { Builder } from '../../nir/builder.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import type { Ranges } from './ranges.ts';
import { type Match, type Rule, type RuleOptions, rule } from './rule.ts';

const isPowerOfTwo = ({ value }: Instr): boolean => value !== 0n && (value & (value - 1n)) === 0n;
/** The back end converts between 8 and 16 bits only by way of 32. */
const isDirect = (to: Instr, from: Instr): boolean =>
  to.bitSize === from.bitSize || Math.max(to.bitSize, from.bitSize) >= 32;
const when = (test: (match: Match, ranges: Ranges) => boolean): RuleOptions => ({ when: test });
const powerOfTwo = when(({ n }) => isPowerOfTwo(n));
const nonNegative = when(({ x, y = x }, r) => r.isNonNegative(x) && r.isNonNegative(y));
const sumFits = when(({ x, y }, r) => r.sumFits(x, y));
const narrows = when(({ root, x }) => root.bitSize <= x.bitSize);
const shiftsFit = when(({ x, m, n }) => m.low + n.low < x.bitSize);
const notBoolean = when(({ root }) => root.bitSize > 1);

/** Where neither step wraps, nor does the whole, if the constants' sum fits. Addresses need to know that. */
function addBoth(b: Builder, { root, x, m, n }: Match): Instr {
  const sum = b.alu('iadd', m, n);
  const fits =
    (sum.signedValue === m.signedValue + n.signedValue ? FLAG.noSignedWrap : 0) |
    (sum.value === m.value + n.value ? FLAG.noUnsignedWrap : 0);
  const result = b.alu('iadd', x, sum);
  // Further rules may have made something else of it.
  if (result.op === 'iadd' && result.srcs[0] === x && result.srcs[1] === sum)
    result.flags |= root.flags & root.srcs[0].flags & fits;
  return result;
}

const ARITHMETIC: Rule[] = [
  rule('iadd(x, 0)', 'x'),
  rule('iadd(iadd(x, #m), #n)', addBoth),
  rule('iadd(isub(#m, x), #n)', 'isub(iadd(m, n), x)'),
  rule('iadd(x, ineg(y))', 'isub(x, y)'),
  rule('iadd(isub(x, y), y)', 'x'),
  rule('isub(x, x)', '0'),
  rule('isub(0, x)', 'ineg(x)'),
  rule('isub(x, #n)', 'iadd(x, ineg(n))'),
  rule('isub(x, ineg(y))', 'iadd(x, y)'),
  rule('isub(iadd(x, y), y)', 'x'),
  rule('ineg(ineg(x))', 'x'),
  rule('ineg(isub(x, y))', 'isub(y, x)'),
  rule('iabs(x)', 'x', nonNegative),
  rule('imul(x, 0)', '0'),
  rule('imul(x, 1)', 'x'),
  rule('imul(x, -1)', 'ineg(x)'),
  rule('imul(x, #n)', 'ishl(x, find_lsb(n))', powerOfTwo),
  rule('imul(imul(x, #m), #n)', 'imul(x, imul(m, n))'),
  rule('imul(ishl(x, #m), #n)', 'imul(x, ishl(n, m))'),
  rule(
    'umul_high(x, y)',
    '0',
    when(({ x, y }, r) => r.max(x) * r.max(y) < 2 ** x.bitSize),
  ),
  rule(
    'umul_high(x@32, #n)',
    'ushr(x, isub(32, find_lsb(n)))',
    when(({ n }) => isPowerOfTwo(n) && n.low > 1),
  ),
  rule('udiv(x, #n)', 'ushr(x, find_lsb(n))', powerOfTwo),
  rule('umod(x, #n)', 'iand(x, isub(n, 1))', powerOfTwo),
  rule(
    'udiv(x, #n)',
    '0',
    when(({ x, n }, r) => r.max(x) < n.low),
  ),
  rule(
    'umod(x, #n)',
    'x',
    when(({ x, n }, r) => r.max(x) < n.low),
  ),
  rule('idiv(x, y)', 'udiv(x, y)', nonNegative),
  rule('irem(x, y)', 'umod(x, y)', nonNegative),
  rule('uadd_carry(x, y)', '0', sumFits),
  rule('uadd_sat(x, y)', 'iadd(x, y)', sumFits),
  rule('usub_borrow(x, 0)', '0'),
  rule('umin(x, x)', 'x'),
  rule('umax(x, x)', 'x'),
  rule('imin(x, x)', 'x'),
  rule('imax(x, x)', 'x'),
  rule('umax(x, 0)', 'x'),
  rule('imax(x, 0)', 'x', nonNegative),
  rule(
    'umin(x, #n)',
    'x',
    when(({ x, n }, r) => r.max(x) <= n.low),
  ),
  rule(
    'imin(x, #n)',
    'x',
    when(({ x, n }, r) => r.max(x) <= n.low && r.isNonNegative(n)),
  ),
  rule(
    'imin(imax(x, 0), #n)',
    'umin(imax(x, 0), n)',
    when(({ n }, r) => r.isNonNegative(n)),
  ),
];

const BITS: Rule[] = [
  rule('iand(x, 0)', '0'),
  rule('iand(x, -1)', 'x'),
  rule('iand(x, x)', 'x'),
  rule('iand(x, inot(x))', '0'),
  rule('iand(iand(x, #m), #n)', 'iand(x, iand(m, n))'),
  rule(
    'iand(x, #n)',
    'x',
    when(({ x, n }, r) => x.bitSize <= 32 && (r.ones(x) & ~n.low) === 0),
  ),
  rule(
    'iand(x, #n)',
    '0',
    when(({ x, n }, r) => x.bitSize <= 32 && (r.ones(x) & n.low) === 0),
  ),
  rule(
    'iand(ior(x@32, y), #n)',
    'iand(x, n)',
    when(({ y, n }, r) => (r.ones(y) & n.low) === 0),
  ),
  // Bits of y above the mask cannot carry down into it.
  rule(
    'iand(iadd(x@32, y), #n)',
    'iand(x, n)',
    when(({ y, n }, r) => r.ones(y) << Math.clz32(n.low) === 0),
  ),
  rule('iand(extract_u8(x, 0), #n)', 'iand(x, iand(n, 255))'),
  rule('iand(extract_u16(x@32, 0), #n)', 'iand(x, iand(n, 65535))'),
  rule('ior(x, 0)', 'x'),
  rule('ior(x, -1)', '-1'),
  rule('ior(x, x)', 'x'),
  rule('ior(x, inot(x))', '-1'),
  rule('ior(ior(x, #m), #n)', 'ior(x, ior(m, n))'),
  // A value that is taken apart and put together again, as in a copy of bytes.
  rule('ior(iand(x, #m), iand(x, #n))', 'iand(x, ior(m, n))'),
  ...[
    ['extract_u8', 255],
    ['extract_u16', 65535],
  ].flatMap(([extract, mask]) => [
    rule(`ishl(${extract}(ushr(x@32, #n), 0), n)`, `iand(x, ishl(${mask}, n))`),
    rule(`ior(${extract}(x@32, 0), iand(x, #n))`, `iand(x, ior(n, ${mask}))`),
  ]),
  rule('ixor(x, 0)', 'x'),
  rule('ixor(x, -1)', 'inot(x)'),
  rule('ixor(x, x)', '0'),
  rule('ixor(ixor(x, #m), #n)', 'ixor(x, ixor(m, n))'),
  rule('inot(inot(x))', 'x'),
  rule(
    'ior(ishl(x@32, #m), ushr(x, #n))',
    'urol(x, m)',
    when(({ m, n }) => m.low + n.low === 32),
  ),
];

const SHIFTS: Rule[] = [
  ...['ishl', 'ishr', 'ushr', 'urol', 'uror'].flatMap((shift) => [
    rule(`${shift}(x, 0)`, 'x'),
    rule(`${shift}(0, x)`, '0'),
    rule(
      `${shift}(x, #n)`,
      (b, { root, x, n }) => b.alu(root.op as AluOp, x, n.low % x.bitSize),
      when(({ x, n }) => n.low >= x.bitSize),
    ),
    rule(
      `${shift}(x, iand(y, #n))`,
      `${shift}(x, y)`,
      when(({ x, n }) => (~n.low & (x.bitSize - 1)) === 0),
    ),
  ]),
  rule('ishl(ishl(x, #m), #n)', 'ishl(x, iadd(m, n))', shiftsFit),
  rule('ushr(ushr(x, #m), #n)', 'ushr(x, iadd(m, n))', shiftsFit),
  rule('ishr(ishr(x, #m), #n)', 'ishr(x, iadd(m, n))', shiftsFit),
  rule(
    'ishr(ishr(x@32, #m), #n)',
    'ishr(x, 31)',
    when(({ m, n }) => (m.low & 31) + (n.low & 31) >= 31),
  ),
  rule('ishl(imul(x, #m), #n)', 'imul(x, ishl(m, n))'),
  rule('ushr(ishl(x@32, #n), n)', 'iand(x, ushr(-1, n))'),
  rule('ishl(ushr(x@32, #n), n)', 'iand(x, ishl(-1, n))'),
  // How LLVM spells a sign extension of a 64-bit value's low half, scaled or not.
  rule(
    'ishr(ishl(x@64, 32), #n)',
    'ishl(i2i64(u2u32(x)), isub(32, n))',
    when(({ n }) => n.low <= 32 && n.low > 0),
  ),
  rule(
    'ishr(x, y)',
    'ushr(x, y)',
    when(({ x }, r) => r.isNonNegative(x)),
  ),
  rule(
    'ushr(x, #n)',
    '0',
    when(({ x, n }, r) => r.max(x) < 2 ** (n.low & (x.bitSize - 1))),
  ),
  rule(
    'ushr(ior(x@32, y), #n)',
    'ushr(x, n)',
    when(({ y, n }, r) => r.max(y) >>> n.low === 0),
  ),
];

const CONVERSIONS: Rule[] = [
  rule(
    'u2u(x)',
    'x',
    when(({ root, x }) => root.bitSize === x.bitSize),
  ),
  rule(
    'i2i(x)',
    'u2u(x)',
    when(({ root, x }, r) => root.bitSize <= x.bitSize || r.isNonNegative(x)),
  ),
  rule(
    'u2u(u2u(x))',
    'u2u(x)',
    when(({ root, x }) => root.srcs[0].bitSize >= Math.min(root.bitSize, x.bitSize) && isDirect(root, x)),
  ),
  rule(
    'u2u(i2i(x))',
    'i2i(x)',
    when(({ root, x }) => root.bitSize <= root.srcs[0].bitSize && isDirect(root, x)),
  ),
  rule(
    'i2i(i2i(x))',
    'i2i(x)',
    when(({ root, x }) => root.srcs[0].bitSize >= x.bitSize),
  ),
  rule(
    'u2u(b2i(x))',
    'b2i(x)',
    when(({ root }) => root.bitSize >= 32),
  ),
  rule('u2u32(u2u8(x@32))', 'extract_u8(x, 0)'),
  rule('u2u32(u2u16(x@32))', 'extract_u16(x, 0)'),
  rule('i2i32(u2u8(x@32))', 'extract_i8(x, 0)'),
  rule('i2i32(u2u16(x@32))', 'extract_i16(x, 0)'),
  rule('u2u8(extract_u8(x, 0))', 'u2u8(x)'),
  rule('u2u8(extract_i8(x, 0))', 'u2u8(x)'),
  rule(
    'u2u(extract_u16(x@32, 0))',
    'u2u(x)',
    when(({ root }) => root.bitSize <= 16),
  ),
  rule(
    'u2u(extract_i16(x@32, 0))',
    'u2u(x)',
    when(({ root }) => root.bitSize <= 16),
  ),
  rule(
    'u2u(iand(x, #n))',
    'u2u(x)',
    when(({ root, n }) => root.bitSize <= Math.min(n.bitSize, 32) && ~n.low << (32 - root.bitSize) === 0),
  ),
  rule('u2u(pack_64_2x32_split(x, y))', 'u2u(x)', narrows),
  rule(
    'iand(x@64, #n)',
    'u2u64(iand(u2u32(x), u2u32(n)))',
    when(({ n }) => n.value >> 32n === 0n),
  ),
  rule(
    'extract_u8(x, 0)',
    'x',
    when(({ x }, r) => r.max(x) <= 0xff),
  ),
  rule(
    'extract_i8(x, 0)',
    'x',
    when(({ x }, r) => r.max(x) <= 0x7f),
  ),
  rule(
    'extract_u16(x@32, 0)',
    'x',
    when(({ x }, r) => r.max(x) <= 0xffff),
  ),
  rule(
    'extract_i16(x@32, 0)',
    'x',
    when(({ x }, r) => r.max(x) <= 0x7fff),
  ),
  ...['u8', 'i8'].flatMap((outer) =>
    ['u8', 'i8'].map((inner) => rule(`extract_${outer}(extract_${inner}(x, #n), 0)`, `extract_${outer}(x, n)`)),
  ),
  ...['u16', 'i16'].flatMap((outer) =>
    ['u16', 'i16'].map((inner) => rule(`extract_${outer}(extract_${inner}(x@32, #n), 0)`, `extract_${outer}(x, n)`)),
  ),
  rule('extract_i16(extract_i8(x@32, #n), 0)', 'extract_i8(x, n)'),
  rule('unpack_64_2x32_split_x(pack_64_2x32_split(x, y))', 'x'),
  rule('unpack_64_2x32_split_y(pack_64_2x32_split(x, y))', 'y'),
  rule('pack_64_2x32_split(unpack_64_2x32_split_x(x), unpack_64_2x32_split_y(x))', 'x'),
];

const CONDITIONS: Rule[] = [
  rule('ieq(x, x)', '1'),
  rule('ine(x, x)', '0'),
  rule('ult(x, x)', '0'),
  rule('uge(x, x)', '1'),
  rule('ilt(x, x)', '0'),
  rule('ige(x, x)', '1'),
  rule('ult(x, 0)', '0'),
  rule('uge(x, 0)', '1'),
  rule('ult(0, x)', 'ine(x, 0)'),
  rule('uge(0, x)', 'ieq(x, 0)'),
  rule(
    'ult(x, #n)',
    '1',
    when(({ x, n }, r) => r.max(x) < n.low),
  ),
  rule(
    'uge(x, #n)',
    '0',
    when(({ x, n }, r) => r.max(x) < n.low),
  ),
  rule(
    'ult(#n, x)',
    '0',
    when(({ x, n }, r) => r.max(x) <= n.low),
  ),
  rule(
    'uge(#n, x)',
    '1',
    when(({ x, n }, r) => r.max(x) <= n.low),
  ),
  rule(
    'ieq(x, #n)',
    '0',
    when(({ x, n }, r) => x.bitSize <= 32 && (n.low & ~r.ones(x)) !== 0),
  ),
  rule(
    'ine(x, #n)',
    '1',
    when(({ x, n }, r) => x.bitSize <= 32 && (n.low & ~r.ones(x)) !== 0),
  ),
  rule('ilt(x, y)', 'ult(x, y)', nonNegative),
  rule('ige(x, y)', 'uge(x, y)', nonNegative),
  rule('ine(x@1, y)', 'ixor(x, y)'),
  rule('ieq(x@1, y)', 'inot(ixor(x, y))'),
  rule('ine(b2i(x), 0)', 'x'),
  rule('ieq(b2i(x), 0)', 'inot(x)'),
  rule('ieq(b2i(x), 1)', 'x'),
  rule('ilt(ineg(b2i(x)), 0)', 'x'),
  rule('ine(ineg(x), 0)', 'ine(x, 0)'),
  rule('ieq(ineg(x), 0)', 'ieq(x, 0)'),
  ...[
    ['ieq', 'ine'],
    ['ilt', 'ige'],
    ['ult', 'uge'],
    ['feq', 'fneu'],
  ].flatMap(([test, opposite]) => [
    rule(`inot(${test}(x, y))`, `${opposite}(x, y)`),
    rule(`inot(${opposite}(x, y))`, `${test}(x, y)`),
  ]),
  rule('bcsel(0, x, y)', 'y'),
  rule('bcsel(1, x, y)', 'x'),
  rule('bcsel(c, x, x)', 'x'),
  rule('bcsel(inot(c), x, y)', 'bcsel(c, y, x)'),
  rule('bcsel(c, bcsel(c, x, y), z)', 'bcsel(c, x, z)'),
  rule('bcsel(c, x, bcsel(c, y, z))', 'bcsel(c, x, z)'),
  rule('bcsel(c, x@1, 0)', 'iand(c, x)'),
  rule('bcsel(c, 1, x@1)', 'ior(c, x)'),
  rule('bcsel(c, 0, x@1)', 'iand(inot(c), x)'),
  rule('bcsel(c, x@1, 1)', 'ior(inot(c), x)'),
  rule('bcsel(c, 1, 0)', 'b2i(c)', notBoolean),
  rule('bcsel(ult(x, y), x, y)', 'umin(x, y)', notBoolean),
  rule('bcsel(ult(x, y), y, x)', 'umax(x, y)', notBoolean),
  rule('bcsel(ilt(x, y), x, y)', 'imin(x, y)', notBoolean),
  rule('bcsel(ilt(x, y), y, x)', 'imax(x, y)', notBoolean),
];

export const INTEGER_RULES: Rule[] = [...ARITHMETIC, ...BITS, ...SHIFTS, ...CONVERSIONS, ...CONDITIONS];
