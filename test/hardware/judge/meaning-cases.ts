// What iga64's names mean. A case is a program in its syntax, the types and values in r10, r11 and r12, and those that
// the program leaves in r13. Each runs on every GPU that `has` what it needs.

const MIN = -(2 ** 31);
const MAX = 2 ** 31 - 1;
const E = 2 ** -52;

const isGfx12 = ({ verx10 }) => verx10 === 120;
const isXe2 = ({ verx10 }) => verx10 >= 200;
const beforeXe2 = (target) => !isXe2(target);
const afterGfx12 = (target) => !isGfx12(target);

const program = (text, from, inputs, to, expected, has = () => true) => ({ text, from, inputs, to, expected, has });

function sources(count, type) {
  const regions = count === 3 ? ['<1;0>', '<1;0>', '<1>'] : ['<1;1,0>', '<1;1,0>'];
  return regions
    .slice(0, count)
    .map((region, i) => `r${10 + i}.0${region}:${type}`)
    .join(' ');
}

/** `head` is a mnemonic, perhaps with a condition after it. */
function operation(head, type, inputs, expected, has) {
  const [mnemonic, condition = ''] = head.split(' ');
  const text = `${mnemonic} (4|M0) ${condition && `${condition}f0.0 `}r13.0<1>:${type} ${sources(inputs.length, type)}`;
  return program(text, type, inputs, type, expected, has);
}

const conversion = (from, input, to, expected, has) =>
  program(
    `mov (1|M0) r13.0<${/q|df/.test(from) && !/q|df/.test(to) ? 2 : 1}>:${to} r10.0<0;1,0>:${from}`,
    from,
    [[input]],
    to,
    [expected],
    has,
  );

const constant = (text, to, expected, has) =>
  program(`(W) mov (${expected.length}|M0) r13.0<1>:${to} ${text}`, to, [[]], to, expected, has);

const ORDERED = [
  [1, 2, 3, Number.NaN],
  [2, 2, 2, 2],
];
const comparison = (name, expected) => ({ ...operation(`cmp (${name})`, 'f', ORDERED), to: 'd', expected });

/** One row of A, in r11, times a B whose first dword for each column is in r12, added to r10. */
function product(sum, typeOfA, typeOfB, from, [c, a, b], expected) {
  const text = (lanes) => `dpas.8x1 (${lanes}|M0) r13.0:${sum} r10.0:${sum} r20.0:${typeOfB} r11.0:${typeOfA} {$1}`;
  const moveB = 'mov (4|M0) r20.0<1>:ud r12.0<1;1,0>:ud';
  return [8, 16].map((lanes) =>
    program(
      `${moveB} ; ${text(lanes)}`,
      from,
      [c, a, b],
      from,
      expected,
      (target) => target.hasMatrixUnit && target.grfDwords === lanes,
    ),
  );
}

/** Which of `count` lanes a predicate enables, given the flags. */
function predicate(name, f0, f1, count, enabled, has) {
  const setFlag = (flag, bits) => `(W) mov (1|M0) ${flag}.0<1>:ud 0x${bits.toString(16)}:ud`;
  const text = `${setFlag('f0', f0)} ; ${setFlag('f1', f1)} ; (W&${name}) mov (${count}|M0) r13.0<1>:uw 0x1:uw`;
  return program(
    text,
    'uw',
    [[]],
    'uw',
    Array.from({ length: count }, (_, lane) => (enabled >>> lane) & 1),
    has,
  );
}

const groupPredicates = [2, 4, 8, 16, 32].flatMap((size) => {
  const group = 2 ** size - 1;
  return [
    predicate(`f0.0.any${size}h`, 2 ** (size - 1), 0, 32, group, beforeXe2),
    predicate(`f0.0.all${size}h`, (group + (size < 32 ? 2 ** size : 0)) >>> 0, 0, 32, group, beforeXe2),
  ];
});

const MUL = 'mul (4|M0) acc0.0<1>:ud r10.0<1;1,0>:ud r11.0<2;1,0>:uw';
const FACTORS = [
  [0x8000_0001, 3],
  [0x1_0004, 5],
];
const fromAccumulator = (mnemonic) =>
  `${mnemonic} (4|M0) r14.0<1>:ud ${sources(2, 'ud')} {AccWrEn} ; mov (4|M0) r13.0<1>:ud acc0.0<1;1,0>:ud`;

const add = (amount) => `add (4|M0) r13.0<1>:d r13.0<1;1,0>:d ${amount}:d`;
const IS_POSITIVE = 'cmp (4|M0) (gt)f0.0 null<1>:d r10.0<1;1,0>:d 0:d';
const COUNT_DOWN = 'add (4|M0) (gt)f0.0 r10.0<1>:d r10.0<1;1,0>:d -1:d';
const flow = (steps, input, expected) => program([...steps, 'nop'].join(' ; '), 'd', [input], 'd', expected);

// biome-ignore format: a table
export const MEANINGS = [
  operation('add', 'd', [[5, MAX], [-7, 1]], [-2, MIN]),
  operation('avg', 'd', [[MAX, -3], [MAX, 0]], [MAX, -1]),
  operation('mul', 'f', [[1.5], [-4]], [-6]),
  operation('mad', 'f', [[1], [2], [8]], [17]),
  operation('add3', 'd', [[1], [2], [8]], [11], afterGfx12),
  operation('dp4a', 'd', [[100], [0x01ff0203], [0x04050607]], [132]),
  operation('frc', 'f', [[-1.25]], [0.75]),
  operation('rndu', 'f', [[1.25, -1.75, 2.5]], [2, -1, 3]),
  operation('rndd', 'f', [[1.75, -1.25, 2.5]], [1, -2, 2]),
  operation('rndz', 'f', [[1.75, -1.75]], [1, -1]),
  operation('rnde', 'f', [[1.75, 2.5, -1.5]], [2, 2, -2]),
  operation('not', 'd', [[5]], [-6]),
  operation('and', 'd', [[12], [10]], [8]),
  operation('or', 'd', [[12], [10]], [14]),
  operation('xor', 'd', [[12], [10]], [6]),
  operation('bfn.(s0&s1|~s0&s2)', 'ud', [[0xf0], [0x12], [0x34]], [0x14], afterGfx12),
  operation('shl', 'd', [[MIN + 3], [1]], [6]),
  operation('shr', 'd', [[-7], [29]], [7]),
  operation('asr', 'd', [[-7], [1]], [-4]),
  operation('rol', 'd', [[MIN + 3], [1]], [7]),
  operation('ror', 'd', [[7], [1]], [MIN + 3]),
  operation('lzd', 'ud', [[0, 12]], [32, 28]),
  operation('fbh', 'd', [[0, 12]], [-1, 28]),
  operation('fbl', 'ud', [[12, 16]], [2, 4]),
  operation('cbit', 'ud', [[13, 16]], [3, 1]),
  operation('bfrev', 'ud', [[6]], [0x6000_0000]),
  operation('bfe', 'ud', [[4], [8], [0x1234]], [2]),
  operation('bfi1', 'ud', [[3], [4]], [0x70]),
  operation('bfi2', 'ud', [[0x70], [0x1d], [0xfff]], [0xfdf]),
  operation('sel (lt)', 'd', [[-1, 7], [2, 2]], [-1, 2]),
  operation('sel (ge)', 'd', [[-1, 7], [2, 2]], [2, 7]),
  operation('csel (gt)', 'f', [[1, 1], [2, 2], [5, 0]], [1, 2]),
  { ...operation('cmpn (lt)', 'f', [[1, 3, 1], [2, 2, Number.NaN]]), to: 'd', expected: [-1, 0, -1] },
  program(`${MUL} ; mach (4|M0) r13.0<1>:ud ${sources(2, 'ud')} {AccWrEn}`, 'ud', FACTORS, 'ud', [0x8002, 0]),
  program(`${MUL} ; macl (4|M0) r13.0<1>:ud ${sources(2, 'ud')}`, 'ud', FACTORS, 'ud', [0x1_0004, 15], isXe2),
  program(`mov (4|M0) acc0.0<1>:f r12.0<1;1,0>:f ; mac (4|M0) r13.0<1>:f ${sources(2, 'f')}`, 'f', [[2], [8], [1]], 'f', [17]),
  program(fromAccumulator('addc'), 'ud', [[2 ** 32 - 1, 1], [1, 2]], 'ud', [1, 0]),
  program(fromAccumulator('subb'), 'ud', [[2 ** 32 - 1, 1], [1, 2]], 'ud', [0, 1]),

  operation('math.inv', 'f', [[4]], [0.25]),
  operation('math.log', 'f', [[16]], [4]),
  operation('math.exp', 'f', [[3]], [8]),
  operation('math.sqt', 'f', [[9]], [3]),
  operation('math.rsqt', 'f', [[4]], [0.5]),
  operation('math.sin', 'f', [[1]], [Math.fround(Math.sin(1))]),
  operation('math.cos', 'f', [[1]], [Math.fround(Math.cos(1))]),
  operation('math.iqot', 'd', [[-17], [5]], [-3], isGfx12),
  operation('math.irem', 'd', [[-17], [5]], [-2], isGfx12),

  comparison('eq', [0, -1, 0, 0]),
  comparison('ne', [-1, 0, -1, -1]),
  comparison('lt', [-1, 0, 0, 0]),
  comparison('le', [-1, -1, 0, 0]),
  comparison('gt', [0, 0, -1, 0]),
  comparison('ge', [0, -1, -1, 0]),
  comparison('un', [0, 0, 0, -1]),
  program(`add (4|M0) (ov)f0.0 null<1>:d ${sources(2, 'd')} ; (f0.0) ${add(1)}`, 'd', [[MAX, 1], [1, 1]], 'd', [1, 0]),

  predicate('f1.1', 0, 0x6_0000, 4, 0b0110),
  predicate('~f0.0', 0b0110, 0, 4, 0b1001),
  predicate('f0.0.anyv', 0b0011, 0b0101, 4, 0b0111, beforeXe2),
  predicate('f0.0.allv', 0b0011, 0b0101, 4, 0b0001, beforeXe2),
  ...groupPredicates,
  predicate('f0.0.any', 0b0100, 0, 4, 0b1111, isXe2),
  predicate('f0.0.all', 0b0111, 0, 4, 0, isXe2),

  conversion('ub', 255, 'd', 255),
  conversion('b', -1, 'd', -1),
  conversion('uw', 65535, 'd', 65535),
  conversion('w', -300, 'd', -300),
  conversion('ud', 2 ** 31, 'f', 2 ** 31),
  conversion('d', MIN, 'f', MIN),
  conversion('hf', 0xbe00, 'f', -1.5),
  conversion('f', -1.75, 'd', -1),
  conversion('uq', 2n ** 63n + 2n ** 39n + 1n, 'f', 2 ** 63 + 2 ** 40, isXe2),
  conversion('q', -(2n ** 53n) - 3n, 'df', -(2 ** 53) - 4, isXe2),
  conversion('d', -5, 'q', -5n, isXe2),
  conversion('df', -1e30, 'q', -(2n ** 63n), isXe2),
  conversion('df', 1 + 2 ** -24 + E, 'f', 1 + 2 ** -23, isXe2),
  constant('0xfedc3210:uv', 'w', [0, 1, 2, 3, 12, 13, 14, 15]),
  constant('0xfedc3210:v', 'w', [0, 1, 2, 3, -4, -3, -2, -1]),
  constant('0xb8403000:vf', 'f', [0, 1, 2, -1.5], beforeXe2),
  constant('0.1:df', 'df', [0.1], isXe2),
  constant('-4294967298:q', 'q', [-4294967298n], isXe2),

  operation('add', 'q', [[2n ** 32n - 1n], [2n]], [2n ** 32n + 1n], isXe2),
  operation('shl', 'uq', [[3n], [63n]], [2n ** 63n], isXe2),
  operation('shr', 'uq', [[2n ** 63n], [62n]], [2n], isXe2),
  operation('asr', 'q', [[-(2n ** 63n)], [62n]], [-2n], isXe2),
  operation('rol', 'uq', [[2n ** 63n + 1n], [1n]], [3n], isXe2),
  operation('mad', 'df', [[-1 - 2 * E], [1 + E], [1 + E]], [E * E], isXe2),
  operation('sel (lt)', 'df', [[1 + E, Number.NaN], [1, 2]], [1, 2], isXe2),

  program('mov (4|M0) r13.0<1>:w r10.1<4;2,1>:w', 'w', [[0, 1, 2, 3, 4, 5, 6]], 'w', [1, 2, 5, 6]),
  program('mov (2|M0) r13.1<2>:w r10.0<2;1,0>:w', 'w', [[7, 8, 9]], 'w', [0, 7, 0, 9]),
  program('add (4|M0) r13.0<1>:d -r10.0<1;1,0>:d (abs)r11.1<0;1,0>:d', 'd', [[1, 2], [0, -10]], 'd', [9, 8]),
  program('add (4|M0) (sat)r13.0<1>:d r10.0<1;1,0>:d 9:d', 'd', [[MAX - 1]], 'd', [MAX]),

  ...product('d', 'b', 'ub', 'd', [[1, 2], [0x02ff], [0x0180, 0x0300]], [1 - 128 + 2, 2 + 6]),
  ...product('d', 's4', 'u4', 'd', [[1, 2], [0x2000_000f], [0x1000_0008, 0x3000_0000]], [1 - 8 + 2, 2 + 6]),
  ...product('d', 'u2', 's2', 'd', [[1, 2], [0b1011], [0b0110, 0b1100]], [1 - 6 + 2, 2 - 2]),
  ...product('f', 'bf', 'bf', 'd', [[0x3f80_0000], [0x4000_3fc0], [0x4040_4080]], [0x4150_0000]),

  flow([IS_POSITIVE, '(f0.0) if (16|M0) L1 L2', add(1), 'else (16|M0) L2 L2', `L1: ${add(2)}`, 'L2: endif (16|M0) L3', `L3: ${add(10)}`], [1, 0], [11, 12]),
  flow([`L1: ${add(1)}`, COUNT_DOWN, '(f0.0) while (16|M0) L1'], [3, 1], [3, 1]),
  flow([`L1: ${COUNT_DOWN}`, '(~f0.0) break (16|M0) L2 L2', add(1), 'L2: while (16|M0) L1'], [3, 1], [2, 0]),
  flow([`L1: ${COUNT_DOWN}`, '(f0.0) cont (16|M0) L2 L2', add(1), 'L2: (f0.0) while (16|M0) L1'], [3, 1], [1, 1]),
  flow([IS_POSITIVE, '(f0.0) halt (16|M0) L1 L1', add(1), `L1: ${add(10)}`], [1, 0], [10, 11]),
  flow([IS_POSITIVE, '(f0.0) goto (16|M0) L1 L1', add(1), 'L1: join (16|M0) L2', `L2: ${add(10)}`], [1, 0], [10, 11]),
  flow([IS_POSITIVE, '(W&f0.0) jmpi (1|M0) L1', add(1), `L1: ${add(10)}`], [1, 0], [10, 10]),
  flow(['call (16|M0) r20.0 L1', add(10), '(W) jmpi (1|M0) L2', `L1: ${add(1)}`, 'ret (16|M0) r20.0', `L2: ${add(100)}`], [0], [111]),
];

/** The cases that a GPU can run. Xe2 writes the accumulator without being asked. */
export const meaningsFor = (target) =>
  MEANINGS.filter(({ has }) => has(target)).map((each) =>
    isXe2(target) ? { ...each, text: each.text.replace(' {AccWrEn}', '') } : each,
  );
