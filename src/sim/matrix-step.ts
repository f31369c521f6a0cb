/** `dpas`. Intel does not publish how its floats round: here each stage's sum is rounded once, to a float. */

import { type Footprints, footprintsOf } from '../hardware/isa/footprint.ts';
import { brokenMatrixRule, innerLength, type Matrix, matricesOf, SYSTOLIC_DEPTH } from '../hardware/isa/matrix.ts';
import { isFloatType, isSignedType, TYPE_BYTES } from '../hardware/isa/operand.ts';
import { halfToNumber, numberToHalf } from '../support/float16.ts';
import { SimulationError } from './errors.ts';
import { F32, I32, U16 } from './registers.ts';
import { Step, type Thread } from './thread.ts';

const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Uint32Array(FLOAT.buffer);
const BFLOAT_NAN = 0x7fc0;

function bfloatToNumber(bits: number): number {
  FLOAT_BITS[0] = bits << 16;
  return FLOAT[0];
}

function numberToBfloat(value: number): number {
  FLOAT[0] = value;
  return Number.isNaN(value) ? BFLOAT_NAN : (FLOAT_BITS[0] + 0x7fff + ((FLOAT_BITS[0] >>> 16) & 1)) >>> 16;
}

/** All its elements, in the order of the registers. */
function readMatrix({ operand: { type }, start, bytes }: Matrix): number[] {
  const bits = 8 * TYPE_BYTES[type];
  return Array.from({ length: bytes / TYPE_BYTES[type] }, (_, i) => {
    const at = 8 * start + i * bits;
    if (type === 'f') return F32[at >> 5];
    if (isFloatType(type)) return (type === 'hf' ? halfToNumber : bfloatToNumber)(U16[at >> 4]);
    const top = I32[at >> 5] << (32 - bits - (at & 31));
    return isSignedType(type) ? top >> (32 - bits) : top >>> (32 - bits);
  });
}

function writeElement({ operand: { type }, start }: Matrix, index: number, value: number): void {
  if (TYPE_BYTES[type] === 2) U16[start / 2 + index] = type === 'hf' ? numberToHalf(value) : numberToBfloat(value);
  else (type === 'f' ? F32 : I32)[start / 4 + index] = value;
}

/**
 * A run of atomic instructions that has not ended. To the scoreboard it is one instruction, which its last stands for.
 * Each of them reads its sources before the result of the one before has landed, and Intel's code counts on that.
 */
const openRuns = new WeakMap<Thread, { footprints: Footprints; writeResult: () => void }>();

const joined = (first: Footprints, second: Footprints): Footprints => ({
  reads: [...first.reads, ...second.reads],
  writes: [...first.writes, ...second.writes],
  controls: [],
});

export class MatrixStep extends Step {
  private readonly matrices: Matrix[] = matricesOf(this.inst, this.target);
  private readonly footprints: Footprints = footprintsOf(this.inst, this.target);

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const broken = brokenMatrixRule(this.inst, this.target);
    if (broken) throw new SimulationError(broken);
  }

  run(thread: Thread): void {
    const { atomic, execSize } = this.inst;
    const enabled = this.enabledChannels(thread);
    const open = openRuns.get(thread);
    const footprints = open ? joined(open.footprints, this.footprints) : this.footprints;
    thread.scoreboard.issue(open && !atomic ? this.withFootprints(footprints) : this.access, enabled !== 0 && !atomic);
    const sums = this.multiply();
    const writeResult = (): void => {
      for (let i = 0; i < sums.length; i++)
        if ((enabled >> (i % execSize)) & 1) writeElement(this.matrices[0], i, sums[i]);
    };
    open?.writeResult();
    openRuns.delete(thread);
    if (atomic) openRuns.set(thread, { footprints, writeResult });
    else writeResult();
  }

  private multiply(): number[] {
    const { func: rows, execSize: columns, dst, srcs } = this.inst;
    const [c, b, a] = this.matrices.slice(1).map(readMatrix);
    const inner = innerLength(this.inst);
    const [perStage, perDword] = [inner / SYSTOLIC_DEPTH, 4 / TYPE_BYTES[srcs[1].type]];
    const isFloat = isFloatType(dst.type);
    return Array.from({ length: rows * columns }, (_, i) => {
      const [row, column] = [Math.floor(i / columns), i % columns];
      let sum = c[i] ?? 0;
      for (let k = 0; k < inner; k++) {
        sum += a[row * inner + k] * b[(Math.floor(k / perDword) * columns + column) * perDword + (k % perDword)];
        if (isFloat && (k + 1) % perStage === 0) sum = Math.fround(sum);
      }
      return sum;
    });
  }
}
