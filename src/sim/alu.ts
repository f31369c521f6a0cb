/** Runs an arithmetic instruction: read the sources, operate, convert to the destination's type, set flags, write. */

import {
  addBytes,
  type Footprints,
  footprintsOf,
  readsAccumulator,
  writesAccumulator,
} from '../hardware/isa/footprint.ts';
import { type Instruction, instruction } from '../hardware/isa/instruction.ts';
import {
  ARF,
  CR0,
  type DataType,
  isAccumulator,
  isFloatType,
  isNull,
  isSignedType,
  type Operand,
  retyped,
  TYPE_BYTES,
} from '../hardware/isa/operand.ts';
import { SimulationError } from './errors.ts';
import { compareLanes, predicateMask, writeFlags } from './flags.ts';
import { addMathErrors, mathUnit } from './math-unit.ts';
import {
  type Channels,
  channelsOf,
  implicitAccumulatorOf,
  type Lanes,
  MAX_LANES,
  readChannels,
  resolveIndirect,
  sourceChannelsOf,
  writeChannels,
} from './operands.ts';
import { A, ACC, B, C, FLOAT_OPERATIONS, INTEGER_OPERATIONS, type Operation, RESULT } from './operations.ts';
import { CR0_DWORD, I32, PLACE, WIDE_ACC } from './registers.ts';
import {
  MIN_NORMAL_DOUBLE,
  MIN_NORMAL_FLOAT,
  MIN_NORMAL_HALF,
  roundingOf,
  roundToFloat,
  roundToHalf,
} from './rounding.ts';
import { Step, type Thread } from './thread.ts';

const SOURCE_LANES = [A, B, C];
const ZEROS: Lanes = new Float64Array(MAX_LANES);
const WRAPPED: Lanes = new Float64Array(MAX_LANES);
const LOGIC = new Set(['and', 'or', 'xor', 'not']);
const BITS_OF: Partial<Record<DataType, DataType>> = { df: 'uq', f: 'ud', hf: 'uw' };

/** A plain `mov` or `sel` copies bits: NaNs keep their payloads, and denormals are never flushed. */
export function asBitCopy(inst: Instruction): Instruction {
  const { opcode, dst, srcs } = inst;
  const type = BITS_OF[dst.type];
  const isPlain = (opcode === 'mov' || opcode === 'sel') && !inst.saturate && inst.condition === 'none';
  if (!type || !isPlain || srcs.some((src) => src.type !== dst.type || src.negate || src.abs)) return inst;
  return instruction(opcode, inst.execSize, {
    ...inst,
    dst: retyped(dst, type),
    srcs: srcs.map((src) => retyped(src, type)),
  });
}

function flushDenormals(lanes: Lanes, count: number, minNormal: number): void {
  for (let i = 0; i < count; i++) if (Math.abs(lanes[i]) < minNormal) lanes[i] *= 0;
}

function clamp(lanes: Lanes, count: number, low: number, high: number): void {
  for (let i = 0; i < count; i++) lanes[i] = Math.min(Math.max(lanes[i] || 0, low), high);
}

function select(mask: number, count: number): void {
  for (let i = 0; i < count; i++) RESULT[i] = (mask >>> i) & 1 ? A[i] : B[i];
}

const selectByPredicate: Operation = (count, inst) => select(predicateMask(inst), count);
const selectBySign: Operation = (count, { condition }) => select(compareLanes(condition, C, ZEROS, count), count);

function operationOf({ opcode, condition, srcs }: Instruction, isFloat: boolean): Operation | undefined {
  if (opcode === 'cmp' || opcode === 'cmpn') return undefined;
  if (opcode === 'math') return mathUnit;
  if (opcode === 'csel') return selectBySign;
  if (opcode === 'sel' && condition === 'none') return selectByPredicate;
  const multiplies = opcode === 'mul' || opcode === 'mad' || opcode === 'mac';
  if (multiplies && !isFloat && srcs.slice(-2).every(({ type }) => TYPE_BYTES[type] === 4)) {
    throw new SimulationError('the multiplier cannot take two dwords');
  }
  const operation = (isFloat ? FLOAT_OPERATIONS : INTEGER_OPERATIONS)[opcode];
  if (!operation) throw new SimulationError(`${opcode} cannot work on ${isFloat ? 'floats' : 'integers'}`);
  return operation;
}

export class AluStep extends Step {
  protected readonly plain: Instruction;
  protected readonly isFloat: boolean;
  private readonly dstBytes: number;
  private readonly dstIsFloat: boolean;
  private readonly dstIsSigned: boolean;
  /** Undefined for a comparison. */
  protected readonly operation: Operation | undefined;
  protected readonly sources: Channels[];
  protected readonly destination: Channels;
  private readonly implicitAcc: Channels | undefined;
  private readonly adjustsSources: boolean;
  private readonly convertsResult: boolean;
  private readonly setsFlags: boolean;
  private readonly readsMask: boolean;
  private readonly isIndirect: boolean;
  private readonly readsAcc: boolean;
  private readonly writesImplicitAcc: boolean;
  private readonly writesAcc: boolean;

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const { target } = this;
    const inst = asBitCopy(this.inst);
    const { opcode, dst, srcs, execSize } = inst;
    this.plain = inst;
    this.isFloat = srcs.some(({ type }) => isFloatType(type));
    this.dstBytes = TYPE_BYTES[dst.type];
    this.dstIsFloat = isFloatType(dst.type);
    this.dstIsSigned = isSignedType(dst.type);
    this.operation = operationOf(inst, this.isFloat);
    this.sources = srcs.map((src) => sourceChannelsOf(src, inst, target));
    // A comparison writes all ones or all zeros, whatever the type.
    this.destination = channelsOf(
      this.operation ? dst : retyped(dst, BITS_OF[dst.type] ?? dst.type),
      execSize,
      true,
      target,
    );
    this.readsAcc = readsAccumulator(inst);
    this.writesImplicitAcc = writesAccumulator(inst);
    this.implicitAcc = implicitAccumulatorOf(inst, target);
    this.adjustsSources = this.isFloat || srcs.some((src) => src.negate || src.abs);
    this.convertsResult = this.isFloat || isFloatType(dst.type) || inst.saturate;
    this.setsFlags = inst.condition !== 'none' && opcode !== 'sel' && opcode !== 'csel';
    this.readsMask = srcs.some((src) => src.file === 'arf' && src.reg === ARF.mask);
    this.isIndirect = [dst, ...srcs].some(({ file }) => file === 'indirect');
    this.writesAcc = isAccumulator(dst);
  }

  run(thread: Thread): void {
    const { plain: inst } = this;
    // The predicate of a `sel` picks a source, and disables no channel.
    const enabled = inst.opcode === 'sel' ? this.maskedChannels(thread) : this.enabledChannels(thread);
    if (this.isIndirect) thread.scoreboard.issue(this.withFootprints(this.resolveIndirects(enabled)), enabled !== 0);
    else thread.scoreboard.issue(this.access, enabled !== 0);
    if (enabled === 0) return;

    if (this.readsMask) I32[PLACE.mask / 4] = thread.channelEnables() >>> inst.channelOffset;
    this.execute(enabled, thread);
  }

  protected readSources(): void {
    const { sources, plain } = this;
    for (let i = 0; i < sources.length; i++) readChannels(sources[i], SOURCE_LANES[i], plain.execSize);
    if (this.adjustsSources) this.adjustSources();
  }

  protected execute(enabled: number, thread: Thread): void {
    const { plain: inst, operation } = this;
    const count = inst.execSize;
    this.readSources();
    if (!operation) {
      this.compare(enabled);
      return;
    }
    if (this.readsAcc) this.readAccumulator(this.implicitAcc!);
    operation(count, inst);
    if (operation === mathUnit && thread.group.inexactMath) addMathErrors(count, inst.func);
    if (this.convertsResult) this.convertResult();
    if (this.setsFlags) writeFlags(inst, this.testResult(), enabled);
    if (this.writesImplicitAcc) {
      const hasOwnValue = inst.opcode === 'mach' || inst.opcode === 'addc' || inst.opcode === 'subb';
      this.writeAccumulator(this.implicitAcc!, hasOwnValue ? ACC : RESULT, enabled);
    }
    if (this.writesAcc) this.writeAccumulator(this.destination, RESULT, enabled);
    else writeChannels(this.destination, RESULT, count, enabled);
  }

  private resolveIndirects(enabled: number): Footprints {
    const { dst, srcs, execSize } = this.plain;
    const footprints = footprintsOf(this.inst, this.target);
    const resolve = (operand: Operand, channels: Channels, isDst: boolean): void => {
      if (operand.file !== 'indirect') return;
      resolveIndirect(channels, operand, isDst, enabled, this.target);
      const size = TYPE_BYTES[operand.type];
      for (let i = 0; i < execSize; i++) {
        if ((enabled >>> i) & 1) addBytes(footprints[isDst ? 'writes' : 'reads'], channels.pattern[i] * size, size);
      }
    };
    resolve(dst, this.destination, true);
    for (const [i, src] of srcs.entries()) resolve(src, this.sources[i], false);
    return footprints;
  }

  /** The least magnitude that survives in `type`. Conversions keep half denormals in either mode. */
  private flushesBelow(type: DataType): number {
    const cr0 = I32[CR0_DWORD];
    if (type === 'df') return cr0 & CR0.keepDoubleDenormals ? 0 : MIN_NORMAL_DOUBLE;
    if (type === 'f') return cr0 & CR0.keepFloatDenormals ? 0 : MIN_NORMAL_FLOAT;
    return type !== 'hf' || cr0 & CR0.keepHalfDenormals || this.plain.opcode === 'mov' ? 0 : MIN_NORMAL_HALF;
  }

  private adjustSources(): void {
    const { srcs, opcode, execSize: count } = this.plain;
    for (let source = 0; source < srcs.length; source++) {
      const { type, abs, negate } = srcs[source];
      const lanes = SOURCE_LANES[source];
      const minNormal = this.flushesBelow(type);
      if (minNormal > 0) flushDenormals(lanes, count, minNormal);
      if (abs) for (let i = 0; i < count; i++) lanes[i] = Math.abs(lanes[i]);
      if (!negate) continue;
      if (this.isFloat) for (let i = 0; i < count; i++) lanes[i] = -lanes[i];
      else for (let i = 0, from = LOGIC.has(opcode) ? -1 : 0; i < count; i++) lanes[i] = from - lanes[i];
      // A dword is negated in 32 bits, so the most negative one stays as it is. The accumulator has a bit to spare.
      if (type === 'd' && !isAccumulator(srcs[source])) for (let i = 0; i < count; i++) lanes[i] |= 0;
    }
  }

  private compare(enabled: number): void {
    const { plain: inst, destination } = this;
    const { execSize: count, condition, dst } = inst;
    let mask = compareLanes(condition, A, B, count);
    if (inst.opcode === 'cmpn') {
      const secondIsNan = compareLanes('u', B, B, count);
      mask = condition === 'nz' ? mask & ~secondIsNan : mask | secondIsNan;
    }
    writeFlags(inst, mask, enabled);
    if (isNull(dst)) return;
    for (let i = 0; i < count; i++) RESULT[i] = (mask << (31 - i)) >> 31;
    writeChannels(destination, RESULT, count, enabled);
  }

  protected convertResult(): void {
    const { dst, execSize: count, saturate } = this.plain;
    const { type } = dst;
    if (!this.dstIsFloat) {
      const range = 2 * ((1 << (8 * this.dstBytes - 1)) >>> 0);
      const low = this.dstIsSigned ? -range / 2 : 0;
      for (let i = 0; i < count; i++) RESULT[i] = Math.trunc(RESULT[i]);
      clamp(RESULT, count, low, low + range - 1);
      return;
    }
    const rounding = roundingOf(I32[CR0_DWORD]);
    if (type === 'hf') for (let i = 0; i < count; i++) RESULT[i] = roundToHalf(RESULT[i], rounding);
    else if (type === 'f' && rounding === 'rte') for (let i = 0; i < count; i++) RESULT[i] = Math.fround(RESULT[i]);
    else if (type === 'f') for (let i = 0; i < count; i++) RESULT[i] = roundToFloat(RESULT[i], rounding);
    const minNormal = this.flushesBelow(type);
    if (minNormal > 0) flushDenormals(RESULT, count, minNormal);
    if (saturate) clamp(RESULT, count, 0, 1);
  }

  /** A condition tests the value as the destination would hold it. */
  private testResult(): number {
    const { execSize: count, condition } = this.plain;
    if (this.dstIsFloat) return compareLanes(condition, RESULT, ZEROS, count);
    const spare = 32 - 8 * this.dstBytes;
    if (this.dstIsSigned) for (let i = 0; i < count; i++) WRAPPED[i] = (RESULT[i] << spare) >> spare;
    else for (let i = 0; i < count; i++) WRAPPED[i] = (RESULT[i] << spare) >>> spare;
    return compareLanes(condition, WRAPPED, condition === 'o' ? RESULT : ZEROS, count);
  }

  private wideIndex({ base, pattern }: Channels, channel: number): number {
    return ((base + pattern[channel]) * this.dstBytes - PLACE.acc) >> 1;
  }

  private readAccumulator(acc: Channels): void {
    if (this.isFloat) readChannels(acc, ACC, this.plain.execSize);
    else for (let i = 0; i < this.plain.execSize; i++) ACC[i] = WIDE_ACC[this.wideIndex(acc, i)];
  }

  private writeAccumulator(acc: Channels, lanes: Lanes, enabled: number): void {
    const count = this.plain.execSize;
    writeChannels(acc, lanes, count, enabled);
    for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) WIDE_ACC[this.wideIndex(acc, i)] = lanes[i];
  }
}
