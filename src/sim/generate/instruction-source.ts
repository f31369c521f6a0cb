/** The JavaScript for an arithmetic instruction: its lanes, with their registers as constants, and its flag. */

import { readsAccumulator, writesAccumulator } from '../../hardware/isa/footprint.ts';
import type { Instruction } from '../../hardware/isa/instruction.ts';
import { ARF, isAccumulator, isNull, type Operand, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Target } from '../../hardware/targets.ts';
import { asBitCopy } from '../alu.ts';
import { type Channels, channelsOf, implicitAccumulatorOf, sourceChannelsOf } from '../operands.ts';
import { PLACE } from '../registers.ts';
import { flagsOf } from './guard.ts';
import { type Formula, formulaOf } from './lane-formula.ts';

const ARRAYS: Record<string, string> = { ud: 'I32', d: 'I32', f: 'F32', uw: 'U16', w: 'I16', ub: 'U8', b: 'I8' };

/** A number, or the variable of a loop. */
type Lane = number | 'i';

const isOrdinary = (operand: Operand): boolean =>
  operand.file === 'imm' ||
  operand.file === 'grf' ||
  (operand.file === 'arf' && [ARF.acc, ARF.flag, ARF.address, ARF.control].includes((operand.reg & 0xf0) as never));

function literal(value: number, { type }: Operand): string {
  return Object.is(value, -0) ? '-0' : String(type === 'ud' ? value | 0 : value);
}

export class InstructionSource {
  private readonly inst: Instruction;
  private readonly formula: Formula;
  private readonly lanes: number[];
  private readonly sources: Channels[];
  private readonly destination: Channels;
  private readonly implicitAcc: Channels | undefined;

  /** Undefined if only the interpreter can run it. That must already have accepted the instruction. */
  static of(original: Instruction, target: Target): InstructionSource | undefined {
    const inst = asBitCopy(original);
    const { dst, srcs } = inst;
    const formula = formulaOf(inst);
    if (!formula || !srcs.every(isOrdinary) || !(isOrdinary(dst) || isNull(dst))) return undefined;
    if (formula.flag && dst.file !== 'grf' && !isNull(dst)) return undefined;
    if (writesAccumulator(inst) && srcs.some(isAccumulator)) return undefined;
    const source = new InstructionSource(inst, formula, target);
    return source.canWorkInPlace() ? source : undefined;
  }

  private constructor(inst: Instruction, formula: Formula, target: Target) {
    const { opcode, dst, srcs, execSize } = inst;
    const destination = channelsOf(dst, execSize, true, target);
    this.inst = inst;
    this.formula = formula;
    this.lanes = Array.from({ length: execSize }, (_, lane) => lane);
    this.sources = srcs.map((src) => sourceChannelsOf(src, inst, target));
    this.destination = opcode === 'cmp' && dst.type === 'f' ? { ...destination, type: 'd' } : destination;
    this.implicitAcc = implicitAccumulatorOf(inst, target);
  }

  /** The statements for the channels in `m`, which are all of them if `isWhole`. `q` has the predicate's bits. */
  text(isWhole: boolean): string {
    const { flag, channelOffset } = this.inst;
    const shift = (flag & 1) * 16 + channelOffset;
    const setFlags = this.formula.flag
      ? `${flagsOf(this.inst)} = ${flagsOf(this.inst)} & ~(m << ${shift}) | f << ${shift};`
      : '';
    return `f = 0; ${this.readScalars()}\n${this.allLanes(isWhole)}\n${setFlags}`;
  }

  /** Whether no lane overwrites what a later one reads. */
  private canWorkInPlace(): boolean {
    const { inst, lanes, destination } = this;
    const startOf = ({ base, pattern }: Channels, { type }: Operand, lane: number) =>
      (base + pattern[lane]) * TYPE_BYTES[type];
    const overlaps = (written: number, source: number, read: number): boolean => {
      const distance = startOf(this.sources[source], inst.srcs[source], read) - startOf(destination, inst.dst, written);
      return distance < TYPE_BYTES[inst.dst.type] && -distance < TYPE_BYTES[inst.srcs[source].type];
    };
    return this.sources.every(
      (channels, source) =>
        channels.type === 'constant' ||
        this.strideOf(channels) === 0 ||
        lanes.every((read) => lanes.every((written) => written >= read || !overlaps(written, source, read))),
    );
  }

  /** Undefined if the lanes are not evenly spaced. */
  private strideOf({ type, pattern, constants }: Channels): number | undefined {
    if (type === 'constant') return constants.length === 1 ? 0 : undefined;
    const stride = this.lanes.length > 1 ? pattern[1] : 0;
    return this.lanes.every((lane) => pattern[lane] === lane * stride) ? stride : undefined;
  }

  private indexOf(channels: Channels, lane: Lane): string {
    return lane === 'i'
      ? `${channels.base} + i * ${this.strideOf(channels)}`
      : String(channels.base + channels.pattern[lane]);
  }

  private read(source: number, lane: Lane): string {
    const channels = this.sources[source];
    const { type, constants } = channels;
    const value =
      type === 'constant'
        ? literal(constants[(lane as number) % constants.length], this.inst.srcs[source])
        : `${ARRAYS[type]}[${this.indexOf(channels, lane)}]`;
    return `${'abc'[source]} = ${value};`;
  }

  private readScalars(): string {
    return this.sources.map((channels, i) => (this.strideOf(channels) === 0 ? this.read(i, 0) : '')).join('');
  }

  private allLanes(isWhole: boolean): string {
    const { lanes } = this;
    const canLoop = lanes.length > 2 && this.sources.every((channels) => this.strideOf(channels) !== undefined);
    if (canLoop && !isWhole)
      return `for (n = m; n !== 0; n &= ~(1 << i)) { i = 31 - Math.clz32(n & -n); ${this.lane('i')} }`;
    if (canLoop && this.formula.wantsLoop) return `for (i = 0; i < ${lanes.length}; i++) { ${this.lane('i')} }`;
    return lanes.map((lane) => (isWhole ? this.lane(lane) : `if (m & ${1 << lane}) { ${this.lane(lane)} }`)).join('\n');
  }

  private lane(lane: Lane): string {
    const { inst, formula, destination, implicitAcc } = this;
    const element = (channels: Channels): string => `${ARRAYS[channels.type]}[${this.indexOf(channels, lane)}]`;
    const wide = (channels: Channels): string => `WIDE_ACC[(${this.indexOf(channels, lane)}) * 2 - ${PLACE.acc / 2}]`;
    return [
      ...this.sources.map((channels, i) => this.strideOf(channels) !== 0 && this.read(i, lane)),
      inst.opcode === 'sel' && `p = q >> ${lane} & 1;`,
      readsAccumulator(inst) && `w = ${wide(implicitAcc!)};`,
      formula.code,
      formula.flag && `f |= (${formula.flag}) << ${lane};`,
      writesAccumulator(inst) && `${element(implicitAcc!)} = ${wide(implicitAcc!)} = w;`,
      isAccumulator(inst.dst) && `${wide(destination)} = w;`,
      !isNull(inst.dst) && `${element(destination)} = r;`,
    ]
      .filter(Boolean)
      .join(' ');
  }
}
