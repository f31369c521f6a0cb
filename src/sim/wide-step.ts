/** Instructions with a 64-bit operand. A lane of `AluStep` cannot hold their integers, so those are BigInts here. */

import type { Instruction } from '../hardware/isa/instruction.ts';
import { OPCODES, type Opcode } from '../hardware/isa/opcodes.ts';
import { isFloatType, isNull, isSignedType, type Operand, TYPE_BYTES } from '../hardware/isa/operand.ts';
import { brokenWideRule } from '../hardware/isa/wide-rules.ts';
import type { Rounding } from '../support/float16.ts';
import { AluStep } from './alu.ts';
import { SimulationError } from './errors.ts';
import { fusedMultiplyAdd, roundToDouble } from './exact.ts';
import { compareLanes, predicateMask, writeFlags } from './flags.ts';
import { type Channels, MAX_LANES, readChannels, writeChannels } from './operands.ts';
import { A, B, C, RESULT } from './operations.ts';
import { CR0_DWORD, I32, I64, U64 } from './registers.ts';
import { roundingOf } from './rounding.ts';
import type { Step } from './thread.ts';

const INTEGERS = [new Array<bigint>(MAX_LANES).fill(0n), new Array<bigint>(MAX_LANES).fill(0n)];

const rotateLeft = (value: bigint, amount: bigint): bigint =>
  (value << (amount & 63n)) | (BigInt.asUintN(64, value) >> (64n - (amount & 63n)));

const INTEGER_OPERATIONS: Partial<Record<Opcode, (a: bigint, b: bigint) => bigint>> = {
  mov: (a) => a,
  add: (a, b) => a + b,
  shl: (a, b) => a << (b & 63n),
  shr: (a, b) => BigInt.asUintN(64, a) >> (b & 63n),
  asr: (a, b) => a >> (b & 63n),
  rol: rotateLeft,
  ror: (a, b) => rotateLeft(a, -b),
};

/** Those that round. The rest are as they are for floats. */
const DOUBLE_OPERATIONS: Partial<Record<Opcode, (a: number, b: number, c: number, rounding: Rounding) => number>> = {
  add: (a, b, _, rounding) => (rounding === 'rte' ? a + b : fusedMultiplyAdd(a, 1, b, rounding)),
  mul: (a, b, _, rounding) =>
    rounding === 'rte' ? a * b : fusedMultiplyAdd(a, b, rounding === 'rtn' ? 0 : -0, rounding),
  mad: (a, b, c, rounding) => fusedMultiplyAdd(b, c, a, rounding),
};

const isWide = ({ type }: Operand): boolean => TYPE_BYTES[type] === 8;

function readIntegers(src: Operand, channels: Channels, lanes: bigint[], count: number): void {
  const { type, base, pattern } = channels;
  if (!isWide(src)) {
    readChannels(channels, A, count);
    for (let i = 0; i < count; i++) lanes[i] = BigInt(A[i]);
  } else if (type === 'constant') {
    lanes.fill((BigInt(src.type === 'q' ? src.highBits | 0 : src.highBits) << 32n) | BigInt(src.bits));
  } else for (let i = 0, from = type === 'q' ? I64 : U64; i < count; i++) lanes[i] = from[base + pattern[i]];
  if (src.abs) for (let i = 0; i < count; i++) if (lanes[i] < 0n) lanes[i] = -lanes[i];
  if (src.negate) for (let i = 0; i < count; i++) lanes[i] = -lanes[i];
}

export class WideStep extends AluStep {
  static accepts({ opcode, dst, srcs }: Instruction): boolean {
    const { format } = OPCODES[opcode];
    return (format === 'basic' || format === 'ternary') && (isWide(dst) || srcs.some(isWide));
  }

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const broken = brokenWideRule(this.inst, this.target);
    if (broken) throw new SimulationError(broken);
  }

  protected override execute(enabled: number): void {
    if (this.isFloat) this.executeDoubles(enabled);
    else this.executeIntegers(enabled);
  }

  private executeIntegers(enabled: number): void {
    const { plain: inst, sources } = this;
    const { opcode, dst, srcs, execSize: count } = inst;
    const [a, b] = INTEGERS;
    for (let i = 0; i < srcs.length; i++) readIntegers(srcs[i], sources[i], INTEGERS[i], count);
    // A plain `sel` of doubles copies their bits.
    if (opcode === 'sel')
      for (let i = 0, mask = predicateMask(inst); i < count; i++) a[i] = (mask >>> i) & 1 ? a[i] : b[i];
    else for (let i = 0, operate = INTEGER_OPERATIONS[opcode]!; i < count; i++) a[i] = operate(a[i], b[i]);
    if (!isFloatType(dst.type)) {
      this.writeIntegers(a, inst.saturate, enabled);
      return;
    }
    const rounding = dst.type === 'df' ? roundingOf(I32[CR0_DWORD]) : 'odd';
    for (let i = 0; i < count; i++) RESULT[i] = roundToDouble(a[i], 0, rounding);
    this.writeNumbers(enabled);
  }

  private executeDoubles(enabled: number): void {
    const { plain: inst } = this;
    const { opcode, dst, execSize: count } = inst;
    this.readSources();
    if (opcode === 'cmp') {
      const mask = compareLanes(inst.condition, A, B, count);
      writeFlags(inst, mask, enabled);
      if (!isNull(dst))
        this.writeIntegers(
          INTEGERS[0].map((_, i) => -BigInt((mask >>> i) & 1)),
          false,
          enabled,
        );
      return;
    }
    const operate = DOUBLE_OPERATIONS[opcode];
    const rounding = roundingOf(I32[CR0_DWORD]);
    if (operate) for (let i = 0; i < count; i++) RESULT[i] = operate(A[i], B[i], C[i], rounding);
    else this.operation!(count, inst);
    if (!isWide(dst) || dst.type === 'df') {
      this.writeNumbers(enabled);
      return;
    }
    for (let i = 0; i < count; i++)
      INTEGERS[0][i] = BigInt(Math.trunc(Math.max(Math.min(RESULT[i] || 0, 2 ** 64), -(2 ** 64))));
    this.writeIntegers(INTEGERS[0], true, enabled);
  }

  private writeNumbers(enabled: number): void {
    this.convertResult();
    writeChannels(this.destination, RESULT, this.plain.execSize, enabled);
  }

  private writeIntegers(lanes: bigint[], saturates: boolean, enabled: number): void {
    const { dst, execSize: count } = this.plain;
    const { base, pattern } = this.destination;
    if (saturates) {
      const range = 1n << BigInt(8 * TYPE_BYTES[dst.type]);
      const low = isSignedType(dst.type) ? -range / 2n : 0n;
      for (let i = 0; i < count; i++)
        lanes[i] = lanes[i] < low ? low : lanes[i] >= low + range ? low + range - 1n : lanes[i];
    }
    if (isWide(dst)) for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) I64[base + pattern[i]] = lanes[i];
    if (isWide(dst)) return;
    for (let i = 0; i < count; i++) RESULT[i] = Number(BigInt.asIntN(32, lanes[i]));
    writeChannels(this.destination, RESULT, count, enabled);
  }
}
