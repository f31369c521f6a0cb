import { describe, expect, test } from 'vitest';
import { numberToHalf } from '../../../src/support/float16.ts';
import { launch, moduleOf, range } from './kernels.ts';
import { expectLanes, value } from './lanes.ts';

const SPANS = { reduce: () => undefined, scan_inclusive: (lane) => lane + 1, scan_exclusive: (lane) => lane };

/** Unsigned types get values from 0 up. Infinities are clamped, to fit in the output. */
function collectivesOf(type) {
  const bias = type.startsWith('u') ? 4 : 0;
  const combiners = {
    add: (values) => values.reduce((x, y) => x + y, 0),
    min: (values) => Math.min(100, ...values),
    max: (values) => Math.max(bias ? 0 : -100, ...values),
  };
  return Object.entries(SPANS).flatMap(([span, end]) =>
    Object.entries(combiners).map(([name, combine]) => {
      const call = `sub_group_${span}_${name}((${type})(x + ${bias}))`;
      return [
        name === 'add' ? call : `clamp(${call}, (${type})${bias ? 0 : -100}, (${type})100)`,
        (lane, members) => combine(members.slice(0, end(lane)).map((i) => value(i) + bias)),
      ];
    }),
  );
}

describe.each([
  ['adl', 8, ['char', 'uint', 'double']],
  ['dg2', 16, ['ushort', 'long', 'float', 'uchar']],
  ['adl', 32, ['short', 'int', 'ulong', 'half']],
])('on %s, sub-groups of %i', (platform, simd, types) => {
  test(`reduce and scan ${types.join(', ')}, the last one with lanes missing`, () =>
    expectLanes(types.flatMap(collectivesOf), { platform, simd, items: simd + 5 }));

  test('know their shape, and vote', () => {
    const lanesWhere = (holds, members) =>
      members.reduce((bits, i, lane) => bits + (holds(value(i)) ? 2 ** lane : 0), 0);
    const cases = [
      ['get_max_sub_group_size()', () => simd],
      ['get_sub_group_size()', (_, members) => members.length],
      ['get_num_sub_groups() + 10 * get_enqueued_num_sub_groups()', () => 33],
      ['get_sub_group_id()', (_, [first]) => first / simd],
      ['!!sub_group_all(x < 6)', (_, members) => +members.every((i) => value(i) < 6)],
      ['!!sub_group_any(x == 5)', (_, members) => +members.some((i) => value(i) === 5)],
      ['intel_sub_group_ballot(x > 0)', (_, members) => lanesWhere((x) => x > 0, members)],
      [
        'x & 1 ? intel_sub_group_ballot(true) : 0',
        (lane, members) => (value(members[lane]) & 1 ? lanesWhere((x) => x & 1, members) : 0),
      ],
      ['x > 0 && sub_group_elect()', (lane, members) => +(lane === members.findIndex((i) => value(i) > 0))],
      ['x > 0 && sub_group_non_uniform_all(x > 0)', (lane, members) => +(value(members[lane]) > 0)],
      ['x > 0 && sub_group_non_uniform_any(x <= 0)', () => 0],
      ['x > 4 && sub_group_non_uniform_all_equal(x / 5L)', (lane, members) => +(value(members[lane]) > 4)],
      ['!!sub_group_non_uniform_all_equal((float)x)', () => 0],
    ];
    return expectLanes(cases, { platform, simd, items: 2 * simd + 3 });
  });

  test('shuffle and broadcast values of every size', () => {
    const from =
      (source, scale = 1) =>
      (lane, members) =>
        scale * value(members[source(lane) & (simd - 1)]);
    const cases = [
      ['sub_group_broadcast((char4)x, 3).w', from(() => 3)],
      ['sub_group_broadcast((double)x, get_sub_group_id())', (_, members) => value(members[members[0] / simd])],
      [`sub_group_shuffle((long)x << 40, lane * 3 % ${simd})`, from((lane) => lane * 3, 2 ** 40)],
      ['sub_group_shuffle_xor((half)x, 5)', from((lane) => lane ^ 5)],
      ['lane < 2 ? 0 : up', (lane, members) => (lane < 2 ? 0 : value(members[lane - 2]))],
      [`lane >= ${simd - 3} ? 0 : down`, (lane, members) => (lane >= simd - 3 ? 0 : value(members[lane + 3]))],
      [`intel_sub_group_shuffle((float3)(0, 1, x), ${simd - 1} - lane).z`, from((lane) => ~lane)],
      ['as_ushort(intel_sub_group_shuffle_xor((half)x, 1))', (lane, members) => numberToHalf(value(members[lane ^ 1]))],
      ['intel_sub_group_shuffle_down((short2)x, (short2)x, lane).y', from((lane) => 2 * lane)],
      ['intel_sub_group_shuffle_up((long)x, (long)x, 3)', from((lane) => lane - 3)],
    ];
    const setUp = 'short up = sub_group_shuffle_up((short)x, 2), down = sub_group_shuffle_down((char)x, 3);';
    return expectLanes(cases, { platform, simd, items: 2 * simd, setUp });
  });

  test.each([
    ['uint', '', Uint32Array],
    ['ushort', '_us', Uint16Array],
  ])('read and write blocks of %s', async (type, suffix, View) => {
    const module = await moduleOf(`
      kernel void run(global ${type} *out, global const ${type} *in) {
        ${type} lane = get_sub_group_local_id();
        ${type}8 eight = intel_sub_group_block_read${suffix}8(in + 2);
        intel_sub_group_block_write${suffix}4(out, eight.s7531 + lane);
        intel_sub_group_block_write${suffix}(out + 4 * ${simd}, intel_sub_group_block_read${suffix}2(in).y);
      }`);
    const args = [{ buffer: View.from(range(8 * simd + 2)) }];
    const expected = [
      ...[7, 5, 3, 1].map((row) => range(simd, (i) => 2 + row * simd + 2 * i)),
      range(simd, (i) => simd + i),
    ];
    expect(launch(module, { out: new View(5 * simd), args, local: [simd], platform, simd })).toEqual(expected.flat());
  });
});
