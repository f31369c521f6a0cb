/** Arithmetic on arguments alone, which a thread does once for all its lanes, with instructions of their own. */

import { Extras } from './extras.ts';
import { bitsOf, code, SCALARS, statement, times } from './syntax.ts';

const INTEGERS = [
  ['uint', 'a'],
  ['long', 'b'],
  ['short', 'c'],
  ['uchar', 'd.y'],
  ['char', 'i8'],
  ['uchar', 'u8'],
  ['ushort', 'u16'],
  ['int', 's32'],
  ['ulong', 'u64'],
  ['short', 'pair.y'],
  ['char', 'settings.tag'],
  ['ushort', 'settings.sizes[2]'],
  ['int', 'settings.last'],
];

/** Oclgrind compiles OpenCL C 1.2. It has no arithmetic on halves, and its launcher cannot pass one buffer twice. */
export const ARGUMENT_TYPES = `typedef struct { char tag; ushort sizes[3]; int last; } Settings;
#if __OPENCL_C_VERSION__ >= 300
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half Half;
#define TO_HALF(x) (half)(x)
#define FROM_HALF(x) (float)(x)
#define AGAIN(buffer) buffer
#else
typedef ushort Half;
static Half TO_HALF(float x) { Half bits; vstore_half_rte(x, 0, (private half *)&bits); return bits; }
static float FROM_HALF(Half bits) { return vload_half(0, (private half *)&bits); }
#define AGAIN(buffer) out
#endif
`;

export class Arguments extends Extras {
  integerArgument(type) {
    return `(${type})${this.pick(INTEGERS)[1]}`;
  }

  /** Oclgrind casts by way of a double, and so would round a longer integer twice. */
  convertedArgument() {
    const [type, text] = this.pick(INTEGERS);
    return bitsOf(type) === 64 ? `(float)(${text} >> 11)` : `(float)${text}`;
  }

  /** Sums of products, above all: the three-source instructions have the strictest rules. */
  scalarInteger(type) {
    const wide = bitsOf(type) === 64 ? 'ulong' : 'uint';
    const term = () => `(${wide})${this.random(4) ? this.integerArgument(this.pick(SCALARS)) : this.literal(type)}`;
    return this.choose([
      [3, () => code`(${type})(${term()} * ${term()} ${this.pick(['+', '-'])} ${term()})`],
      [1, () => code`(${type})(${term()} + ${term()} + ${term()})`],
      [1, () => code`(${type})((${term()} & ${term()}) ${this.pick(['|', '^'])} ${term()})`],
      [3, () => this.uniformly(true, () => this.of(type, 2))],
    ]);
  }

  /** The bits of a result that is rounded once, or twice where that is the same. */
  scalarFloat() {
    const float = () => this.pick(['f32', 'FROM_HALF(f16)', '0.37f', this.convertedArgument()]);
    const operator = () => this.pick(['+', '-', '*']);
    const smallHalf = () => `FROM_HALF(TO_HALF((float)(${this.integerArgument('uint')} % 64 + 9)))`;
    return this.choose([
      [4, () => `as_uint(fma(${float()}, ${float()}, ${float()}) + 0.0f)`],
      [3, () => `as_uint(${float()} ${operator()} ${float()} + 0.0f)`],
      [3, () => `as_ushort(TO_HALF(FROM_HALF(f16) ${operator()} ${smallHalf()}))`],
      [1, () => `(uint)(as_ulong(f64 ${operator()} ${float()} + 0.0) >> ${this.random(33)})`],
    ]);
  }

  addScalarArithmetic() {
    for (const [type, text] of INTEGERS) this.places.push({ type, isUniform: true, text: () => text });
    for (const name of times(2 + this.random(5), (i) => `scalar${i}`)) {
      const isFloat = this.random(3) === 0;
      const type = isFloat ? 'uint' : this.pick(SCALARS);
      this.declarations.push(statement`${type} ${name} = ${isFloat ? this.scalarFloat() : this.scalarInteger(type)};`);
      this.places.push({ type, isUniform: true, text: () => name });
      this.results.push([type, name]);
    }
  }
}
