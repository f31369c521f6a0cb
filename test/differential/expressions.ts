/** Random expressions with no side effect and no undefined behaviour, whatever their variables hold. */

import {
  bitsOf,
  code,
  elementOf,
  isSigned,
  lengthOf,
  SCALARS,
  separated,
  signedOf,
  typed,
  unsignedOf,
  withLength,
} from './syntax.ts';

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];
const ROUNDINGS = ['', '', '_rte', '_rtz', '_rtp', '_rtn'];
const FLOAT_RANGES = [
  ['int', '-2e9f', '2e9f'],
  ['int', '-2e9f', '2e9f'],
  ['uint', '0.0f', '4e9f'],
  ['long', '-9e18f', '9e18f'],
  ['ulong', '0.0f', '1e19f'],
  ['short', '-3e4f', '3e4f'],
  ['uchar', '0.0f', '255.0f'],
];

export class Expressions {
  /** Each place is `{ type, isUniform, text(this) }`. Uniform ones start out equal across a work-group. */
  places = [];
  /** Names of float variables, which hold zero or a magnitude from 1e-9 to 1e9. */
  floats = [];
  functions = [];
  onlyUniform = false;

  constructor(random) {
    this.random = random;
  }

  pick(choices) {
    return choices[this.random(choices.length)];
  }

  /** Calls one of `[weight, make]`. */
  choose(rows) {
    let roll = this.random(rows.reduce((sum, [weight]) => sum + weight, 0));
    for (const [weight, make] of rows) {
      roll -= weight;
      if (roll < 0) return make();
    }
  }

  scalarType() {
    return this.random(2) ? this.pick(['int', 'uint']) : this.pick(SCALARS);
  }

  vectorType() {
    const element = this.scalarType();
    return element + this.pick(bitsOf(element) === 64 ? [2, 3] : [2, 2, 3, 4, 4, 8]);
  }

  uniformly(isUniform, make) {
    const before = this.onlyUniform;
    this.onlyUniform ||= isUniform;
    const result = make();
    this.onlyUniform = before;
    return result;
  }

  literal(type) {
    const bits = bitsOf(type);
    const power = 1n << BigInt(this.random(bits));
    const wide = (BigInt(this.random(2 ** 32)) << 32n) | BigInt(this.random(2 ** 32));
    const small = BigInt(this.random(40));
    const value = this.pick([
      small,
      small,
      -small,
      power,
      power - 1n,
      -power,
      1n << BigInt(bits - 1),
      wide,
      wide >> 48n,
    ]);
    const scalar = `(${elementOf(type)})0x${BigInt.asUintN(bits, value).toString(16)}${bits === 64 ? 'UL' : 'U'}`;
    return lengthOf(type) > 1 ? `(${type})(${scalar})` : scalar;
  }

  /** An index below `length`. */
  index(length) {
    if (this.random(3) === 0) return this.random(length);
    const value = this.uniformly(this.random(4) === 0, () => this.of('uint', this.random(3) ? -1 : 1));
    return code`${value} % ${length}u`;
  }

  /** Below depth 0, only places that need no index. */
  leaf(type, depth) {
    const length = lengthOf(type);
    const usable = this.places.filter(
      (place) => (place.isUniform || !this.onlyUniform) && (depth >= 0 || !place.isIndexed),
    );
    const fitting = usable.filter((place) => (this.random(3) ? place.type === type : lengthOf(place.type) >= length));
    const place = this.pick(fitting.length > 0 || length > 1 ? fitting : usable);
    if (!place || this.random(8) === 0) {
      if (length === 1 || depth < 0) return this.literal(type);
      return code`(${type})(${separated(Array.from({ length }, () => this.of(elementOf(type), -1)))})`;
    }
    if (place.type === type) return place.text();
    const swizzle = Array.from({ length }, () => this.random(lengthOf(place.type))).join('');
    const value = lengthOf(place.type) > 1 ? code`${place.text()}.s${swizzle}` : place.text();
    return length > 1 ? code`convert_${type}(${value})` : code`(${type})${value}`;
  }

  of(type, depth) {
    if (depth <= 0 || this.random(6) === 0) return typed(type, this.leaf(type, depth));
    const rows = [...this.operators(type, depth - 1), ...this.builtins(type, depth - 1)];
    return typed(type, this.choose(rows.concat(lengthOf(type) > 1 ? [] : this.scalarOnly(type, depth - 1))));
  }

  operators(type, depth) {
    const isVector = lengthOf(type) > 1;
    const a = () => this.of(type, depth);
    const b = () => (this.random(3) ? a() : typed(type, this.literal(type)));
    const cast = (value) => (isVector ? code`as_${type}(${value})` : code`(${type})(${value})`);
    // Signed arithmetic may not overflow, and narrow scalars are promoted to int, so wrapping is done unsigned.
    const unsigned = (value) =>
      isVector ? code`as_${unsignedOf(type)}(${value})` : code`(${bitsOf(type) === 64 ? 'ulong' : 'uint'})${value}`;
    const constant = (value) => `(${elementOf(type)})${value}`;
    // Neither zero nor -1.
    const divisor = () =>
      isSigned(type)
        ? code`((${b()} & ${constant(-2)}) | ${constant(2)})`
        : code`(${b()} | ${constant(this.pick([1, 2, 8]))})`;
    const compared = withLength(this.random(2) ? signedOf(type) : unsignedOf(type), lengthOf(type));
    const other = withLength(this.scalarType(), lengthOf(type));
    return [
      [24, () => cast(code`${unsigned(a())} ${this.pick(['+', '+', '-', '*'])} ${unsigned(b())}`)],
      [14, () => cast(code`${a()} ${this.pick(['&', '|', '^', '^'])} ${b()}`)],
      [5, () => cast(code`${unsigned(a())} << ${unsigned(b())}`)],
      [6, () => cast(code`${a()} >> ${b()}`)],
      [isVector || bitsOf(type) === 64 ? 1 : 3, () => cast(code`${a()} ${this.pick(['/', '%'])} ${divisor()}`)],
      [3, () => cast(code`${this.pick(['-', '~'])}${unsigned(a())}`)],
      [3, () => cast(code`${this.of(compared, depth)} ${this.pick(COMPARISONS)} ${this.of(compared, depth)}`)],
      [6, () => code`convert_${type}${this.pick(['', '', '_sat'])}(${this.of(other, depth)})`],
      [5, () => code`(${type})(${this.condition(depth)} ? ${a()} : ${b()})`],
    ];
  }

  builtins(type, depth) {
    const call = (name, count) =>
      code`${name}(${separated(Array.from({ length: count }, () => this.of(type, depth)))})`;
    return [
      [
        7,
        () =>
          call(this.pick(['min', 'max', 'min', 'max', 'add_sat', 'sub_sat', 'hadd', 'rhadd', 'mul_hi', 'rotate']), 2),
      ],
      [2, () => call(this.pick(['clz', 'popcount']), 1)],
      [2, () => call(this.pick(['select', 'bitselect', 'mad_hi']), 3)],
      [1, () => code`clamp(${this.of(type, depth)}, (${type})(${this.random(9)}), (${type})(${9 + this.random(99)}))`],
      [
        lengthOf(type) > 1 && lengthOf(type) !== 3 ? 3 : 0,
        () =>
          code`shuffle(${this.of(type, depth)}, ${this.of(unsignedOf(type), 0)} % (${unsignedOf(type)})(${lengthOf(type)}))`,
      ],
      [2, () => code`as_${type}(${this.random(2) ? call('abs', 1) : call('abs_diff', 2)})`],
    ];
  }

  scalarOnly(type, depth) {
    const narrow = () => this.of(this.pick(['char', 'uchar', 'short']), depth);
    const vector = this.vectorType();
    const bytes = bitsOf(type) / 8;
    const half = this.pick(['char', 'ushort', 'int', 'uint']);
    const callee = this.pick(this.functions);
    return [
      [4, () => code`(${type})(${narrow()} ${this.pick(['+', '-', '*'])} ${narrow()})`],
      [2, () => code`(${type})((long)${this.of(this.pick(['int', 'uint']), depth)} * ${this.of('int', depth)})`],
      [2, () => code`(${type})(${this.condition(depth)})`],
      [2, () => code`(${type})(${this.of(vector, depth)}).s${this.random(lengthOf(vector))}`],
      [
        bytes > 1 ? 1 : 0,
        () => code`as_${type}(${this.of(bytes > 2 && this.random(2) ? `short${bytes / 2}` : `uchar${bytes}`, depth)})`,
      ],
      [1, () => code`(${type})upsample(${this.of(half, depth)}, ${this.of(unsignedOf(half), depth)})`],
      [
        1,
        () =>
          code`(${type})mad24(${this.of('uint', depth)} >> 16, ${this.of('uint', depth)} & 0xffffu, ${this.of('uint', 0)})`,
      ],
      [this.floats.length > 0 ? 8 : 2, () => code`(${type})${this.fromFloat(depth)}`],
      [
        callee ? 3 : 0,
        () => code`(${type})${callee.name}(${separated(callee.parameters.map((each) => this.of(each, depth)))})`,
      ],
    ];
  }

  /** An integer from a float. Adding zero hides the sign of a zero, which `fmin` and `fmax` may choose. */
  fromFloat(depth) {
    const [type, low, high] = this.pick(FLOAT_RANGES);
    if (this.random(3) === 0) return code`as_uint(${this.float(depth)} + 0.0f)`;
    return code`convert_${type}${this.pick(ROUNDINGS)}(clamp(${this.float(depth)}, ${low}, ${high}))`;
  }

  /** Never denormal or NaN, and made only of correctly rounded operations. */
  float(depth) {
    const converted = () => {
      if (this.floats.length > 0 && !this.onlyUniform && this.random(2)) return this.pick(this.floats);
      return code`convert_float${this.pick(ROUNDINGS)}(${this.of(this.scalarType(), depth)})`;
    };
    const term = () =>
      this.random(2) ? converted() : code`(${converted()} * ${this.pick(['0.37f', '-0.5f', '1e-6f'])})`;
    return this.choose([
      [4, () => code`(${term()} ${this.pick(['+', '-', '*'])} ${term()})`],
      [2, () => code`${this.pick(['floor', 'ceil', 'trunc', 'rint', 'fabs', '-'])}(${term()})`],
      [1, () => code`${this.pick(['fmin', 'fmax'])}(${term()}, ${term()})`],
      [1, () => code`(${this.condition(0)} ? ${term()} : ${term()})`],
      [1, () => code`fma(${term()}, ${term()}, ${term()})`],
    ]);
  }

  condition(depth) {
    const type = this.scalarType();
    const nested = depth > 0 ? 1 : 0;
    const rows = [
      [5, () => code`${this.of(type, depth)} ${this.pick(COMPARISONS)} ${this.of(type, depth - 1)}`],
      [4, () => code`(${this.of(type, depth)} & ${1 + this.random(6)}) ${this.pick(['==', '!='])} 0`],
      [2 * nested, () => code`${this.condition(depth - 1)} ${this.pick(['&&', '||'])} ${this.condition(depth - 1)}`],
      [
        nested * (this.floats.length > 0 ? 4 : 1),
        () => code`${this.float(0)} ${this.pick(COMPARISONS)} ${this.float(0)}`,
      ],
      [nested, () => code`${this.pick(['any', 'all'])}(${this.of(signedOf(this.vectorType()), depth - 1)})`],
    ];
    return typed('int', code`(${this.uniformly(this.random(4) === 0, () => this.choose(rows))})`);
  }
}
