import { describe, expect, test } from 'vitest';
import { Op } from '../../../src/spirv/op.ts';
import { compileFor } from '../../support/compile.ts';
import { launch, moduleOf, range } from './kernels.ts';
import { expectLanes, value } from './lanes.ts';

/** Only the lanes with an odd `x` make the call. The oracle gets the numbers of those lanes, and each lane's `x`. */
const inBranch = (call, oracle) => [
  `x & 1 ? (long)(${call}) : -99`,
  (lane, members) => {
    const xOf = (other) => value(members[other]);
    const active = range(members.length).filter((other) => xOf(other) & 1);
    return active.includes(lane) ? oracle(lane, active, xOf) : -99;
  },
];

const SPANS = {
  non_uniform_reduce: ['', () => true],
  non_uniform_scan_inclusive: ['', (lane, other) => other <= lane],
  non_uniform_scan_exclusive: ['', (lane, other) => other < lane],
};
const clustersOf = (size) => ({ clustered_reduce: [`, ${size}`, (lane, other) => (lane ^ other) < size] });

/** The operand in C and in JavaScript, the identity, and the step. Results are clamped to ±100, as is the identity. */
const COMBINERS = {
  add: ['x', (x) => x, 0, (a, b) => a + b],
  mul: ['x < 0 ? -1 : 1', Math.sign, 1, (a, b) => a * b],
  min: ['x', (x) => x, 100, Math.min],
  max: ['x', (x) => x, -100, Math.max],
  and: ['x', (x) => x, -1, (a, b) => a & b],
  or: ['x', (x) => x, 0, (a, b) => a | b],
  xor: ['x', (x) => x, 0, (a, b) => a ^ b],
  logical_and: ['x + 1', (x) => x + 1, 1, (a, b) => +(a !== 0 && b !== 0)],
  logical_or: ['x & 4', (x) => x & 4, 0, (a, b) => +(a !== 0 || b !== 0)],
  logical_xor: ['x & 6', (x) => x & 6, 0, (a, b) => +((a !== 0) !== (b !== 0))],
};

function combinations(type, names, clusterSize) {
  return Object.entries({ ...SPANS, ...clustersOf(clusterSize) }).flatMap(([span, [rest, counts]]) =>
    names.split(' ').map((name) => {
      const [code, operand, identity, step] = COMBINERS[name];
      const call = `sub_group_${span}_${name}((${type})(${code})${rest})`;
      return inBranch(
        name.startsWith('logical') ? `!!${call}` : `clamp(${call}, (${type})-100, (${type})100)`,
        (lane, active, xOf) =>
          active
            .filter((other) => counts(lane, other))
            .reduce((total, other) => step(total, operand(xOf(other))), identity),
      );
    }),
  );
}

const bitsOf = (lanes) => lanes.reduce((bits, lane) => bits + 2 ** lane, 0);

describe.each([
  [
    'adl',
    8,
    [
      ['char', 'add max xor', 4],
      ['double', 'add min', 2],
      ['int', 'mul logical_and or', 8],
    ],
  ],
  [
    'dg2',
    16,
    [
      ['long', 'add mul min and', 8],
      ['float', 'add mul max', 4],
      ['int', 'logical_or min', 1],
    ],
  ],
  [
    'adl',
    32,
    [
      ['int', 'add logical_xor', 16],
      ['half', 'add min', 32],
      ['short', 'min', 2],
    ],
  ],
])('on %s, the active lanes of a sub-group of %i', (platform, simd, groups) => {
  const shape = { platform, simd, items: simd + 5 };

  test('reduce, scan and reduce in clusters', () =>
    expectLanes(
      groups.flatMap((group) => combinations(...group)),
      shape,
    ));

  test('vote, count and broadcast', () => {
    const positive = (active, xOf) => active.filter((other) => xOf(other) > 0);
    const below = (end) => (lane, active, xOf) => positive(active, xOf).filter((other) => other < end(lane)).length;
    const ballot = 'sub_group_ballot(x > 0)';
    const cases = [
      inBranch(`${ballot}.x`, (_, active, xOf) => bitsOf(positive(active, xOf))),
      inBranch(
        `sub_group_ballot_bit_count(${ballot})`,
        below(() => simd),
      ),
      inBranch(
        `sub_group_ballot_inclusive_scan(${ballot})`,
        below((lane) => lane + 1),
      ),
      inBranch(
        `sub_group_ballot_exclusive_scan(${ballot})`,
        below((lane) => lane),
      ),
      inBranch('sub_group_ballot_bit_count((uint4)-1)', () => simd),
      inBranch('sub_group_ballot_find_lsb(sub_group_ballot(1))', (_, active) => active[0]),
      inBranch('sub_group_ballot_find_msb(sub_group_ballot(1))', (_, active) => active.at(-1)),
      inBranch('!!sub_group_inverse_ballot((uint4)0xa5a5a5a5)', (lane) => (0xa5a5a5a5 >>> lane) & 1),
      inBranch(
        '!!sub_group_ballot_bit_extract(sub_group_ballot(1), lane ^ 1)',
        (lane, active) => +active.includes(lane ^ 1),
      ),
      inBranch('get_sub_group_gt_mask().x', (lane) => bitsOf(range(simd).slice(lane + 1))),
      inBranch('get_sub_group_le_mask().x', (lane) => bitsOf(range(lane + 1))),
      inBranch('sub_group_broadcast_first((long)x << 40)', (_, active, xOf) => xOf(active[0]) * 2 ** 40),
      inBranch(
        'sub_group_non_uniform_broadcast((short2)x, sub_group_ballot_find_msb(sub_group_ballot(1))).y',
        (_, active, xOf) => xOf(active.at(-1)),
      ),
    ];
    return expectLanes(cases, shape);
  });

  test('rotate', () => {
    const rotated = (delta, size) => (lane, members) => value(members[(lane & -size) | ((lane + delta) & (size - 1))]);
    const cases = [
      ['sub_group_rotate(x, 3)', rotated(3, simd)],
      ['sub_group_rotate((double)x, -1)', rotated(-1, simd)],
      ['sub_group_clustered_rotate((char)x, 7, 4)', rotated(7, 4)],
    ];
    return expectLanes(cases, { platform, simd, items: 2 * simd });
  });
});

test('a cluster size must be a constant', async () => {
  const module = await moduleOf('kernel void run(global int *p) {\n*p = sub_group_clustered_reduce_add(*p, p[1]); }');
  expect(() => compileFor(module, 'run', 'adl')).toThrow(/:2:.*cluster size that is not a constant power of two/);
});

test.each(['adl', 'dg2'])(
  'integer dot products take each pair of signs and saturate, on dp4a of %s',
  async (platform) => {
    const module = await moduleOf(`kernel void run(global int *out) {
    out += 12 * get_global_id(0);
    uint a = out[0], b = out[1];
    int c = out[2];
    int8 results = (int8)(
      dot(as_uchar4(a), as_uchar4(b)), dot(as_uchar4(a), as_char4(b)), dot(as_char4(a), as_uchar4(b)),
      dot_4x8packed_ss_int(a, 0x0102ff80), dot_acc_sat_4x8packed_uu_uint(a, b, c), dot_acc_sat_4x8packed_us_int(a, b, c),
      dot_acc_sat(as_char4(a), as_char4(b), c), dot_acc_sat_4x8packed_su_int(0x80, b, -7));
    vstore8(results, 0, out + 4);
  }`);
    const dot = (signs, a, b) => {
      const [x, y] = [a, b].map(
        (word, i) => new (signs[i] === 's' ? Int8Array : Uint8Array)(Int32Array.of(word).buffer),
      );
      return range(4).reduce((sum, i) => sum + x[i] * y[i], 0);
    };
    const saturated = (sum) => Math.max(-(2 ** 31), Math.min(sum, 2 ** 31 - 1));
    const rows = [
      [-1, -1, -5],
      [0x7f80ff01, 0x8080017f | 0, 2 ** 31 - 9],
      [0x7f7f7f7f, 0x80808080 | 0, 9 - 2 ** 31],
    ];
    const out = Int32Array.from(rows.flatMap((row) => [...row, ...range(9, () => 0)]));
    expect(launch(module, { out, local: [3], platform })).toEqual(
      rows.flatMap(([a, b, c]) => [
        ...[a, b, c, 0, dot('uu', a, b), dot('us', a, b), dot('su', a, b), dot('ss', a, 0x0102ff80)],
        ...[Math.min(dot('uu', a, b) + (c >>> 0), 2 ** 32 - 1) | 0, saturated(dot('us', a, b) + c)],
        ...[saturated(dot('ss', a, b) + c), dot('su', 0x80, b) - 7],
      ]),
    );
    const listing = compileFor(module, 'run', platform, { simd: 16 }).listing();
    expect(listing.filter(({ text }) => text.includes('dp4a'))).toHaveLength(8);
  },
);

test.each([
  ['char', 8],
  ['short', 16],
  ['int', 32],
  ['long', 64],
])('bit fields of a %s may be empty or whole', async (type, bits) => {
  const fields = [
    [0, 0],
    [bits, 0],
    [0, bits],
    [bits - 1, 1],
    [2, 5],
    [1, bits - 1],
  ];
  const [x, y] = [0x9e3779b97f4a7c95n, 0x0123456789abcdefn].map((word) => BigInt.asUintN(bits, word));
  const module = await moduleOf(`kernel void run(global long4 *out, global const ulong *in) {
    size_t id = get_global_id(0);
    u${type}2 x = in[0], y = in[1];
    uint offset = in[2 + 2 * id], count = in[3 + 2 * id];
    out[id] = (long4)(bitfield_extract_signed(x, offset, count).y, bitfield_extract_unsigned(x.x, offset, count),
      bitfield_insert(x, y, offset, count).x, bit_reverse(x).y);
  }`);
  const args = [{ buffer: BigUint64Array.from([x, y, ...fields.flat()], BigInt) }];
  const reversed = BigInt(`0b${[...x.toString(2).padStart(bits, '0')].reverse().join('')}`);
  const expected = fields.flatMap(([offset, count]) => {
    const [shift, field] = [BigInt(offset), BigInt.asUintN(count, x >> BigInt(offset))];
    return [BigInt.asIntN(count, field), field, x - (field << shift) + (BigInt.asUintN(count, y) << shift), reversed];
  });
  const out = new BigInt64Array(expected.length);
  expect(launch(module, { out, args, local: [fields.length] })).toEqual([...BigInt64Array.from(expected)]);
});

test("the source's assumptions reach SPIR-V, and hints change no value", async () => {
  const module = await moduleOf(`kernel void run(global int *p) {
    __builtin_assume(p[0] > p[1]);
    p[2] = __builtin_expect(p[0] == 5, 0) ? 7 : 9;
  }`);
  expect(module.instructions.filter(({ opcode }) => opcode === Op.AssumeTrueKHR)).toHaveLength(1);
  expect(launch(module, { out: Int32Array.of(5, 1, 0) })).toEqual([5, 1, 7]);
});
