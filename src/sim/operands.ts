/** Moves channels between registers and lanes. A lane is a double, which holds every value exactly, but for 64-bit integers. */

import { readsAccumulator, writesAccumulator } from '../hardware/isa/footprint.ts';
import type { Instruction } from '../hardware/isa/instruction.ts';
import { ARF, arf, type DataType, type Operand, sourceChannelBytes, TYPE_BYTES, VXH } from '../hardware/isa/operand.ts';
import type { Target } from '../hardware/targets.ts';
import { halfToNumber, numberToHalf } from '../support/float16.ts';
import { hex, SimulationError } from './errors.ts';
import { F32, F64, I8, I16, I32, PLACE, placeOf, U8, U16, U32 } from './registers.ts';
import { doubleFromBits, floatFromBits } from './rounding.ts';

export const MAX_LANES = 32;

export type Lanes = Float64Array;

/** An operand whose channel `i` is element `base + pattern[i]` of the registers, seen as an array of its type. */
export interface Channels {
  readonly type: DataType | 'constant';
  readonly base: number;
  readonly pattern: Int32Array;
  /** The values of an immediate, which repeat. Their number is a power of two. */
  readonly constants: number[];
}

const patterns = new Map<number, Int32Array>();

function patternOf(vstride: number, width: number, hstride: number): Int32Array {
  const key = (vstride * 64 + width) * 8 + hstride;
  let pattern = patterns.get(key);
  if (!pattern) {
    pattern = Int32Array.from({ length: MAX_LANES }, (_, i) => Math.floor(i / width) * vstride + (i % width) * hstride);
    patterns.set(key, pattern);
  }
  return pattern;
}

/** One sign bit, three exponent bits and four fraction bits, without denormals. */
function restrictedFloat(byte: number): number {
  const magnitude = byte & 0x7f ? (1 + (byte & 15) / 16) * 2 ** (((byte >> 4) & 7) - 3) : 0;
  return byte & 0x80 ? -magnitude : magnitude;
}

function immediateValues({ type, bits, highBits }: Operand): number[] {
  if (type === 'df') return [doubleFromBits(bits, highBits)];
  if (type === 'uv') return Array.from({ length: 8 }, (_, i) => (bits >>> (4 * i)) & 15);
  if (type === 'v') return Array.from({ length: 8 }, (_, i) => (bits << (28 - 4 * i)) >> 28);
  if (type === 'vf') return Array.from({ length: 4 }, (_, i) => restrictedFloat((bits >>> (8 * i)) & 0xff));
  if (type === 'f') return [floatFromBits(bits)];
  if (type === 'hf') return [halfToNumber(bits)];
  return [type === 'd' ? bits | 0 : type === 'w' ? (bits << 16) >> 16 : bits];
}

const NO_CONSTANTS: number[] = [];

export function channelsOf(operand: Operand, execSize: number, isDst: boolean, target: Target): Channels {
  const { file, type, vstride, width, hstride } = operand;
  const size = TYPE_BYTES[type];
  if (file === 'imm')
    return { type: 'constant', base: 0, pattern: patternOf(0, 1, 0), constants: immediateValues(operand) };
  if (file === 'indirect') return { type, base: 0, pattern: new Int32Array(MAX_LANES), constants: NO_CONSTANTS };
  if (vstride === VXH) throw new SimulationError('a direct operand has a VxH region');
  if (operand.offsetBytes % size) throw new SimulationError('an operand is not aligned to its type');
  const pattern = isDst ? patternOf(hstride, 1, 0) : patternOf(vstride, width, hstride);
  const base = placeOf(operand, (pattern[execSize - 1] + 1) * size, target) / size;
  return { type, base, pattern, constants: NO_CONSTANTS };
}

/** The elements of a packed integer immediate line up with the destination's words, whatever its channels are. */
export function sourceChannelsOf(src: Operand, { dst, execSize }: Instruction, target: Target): Channels {
  const channels = channelsOf(src, execSize, false, target);
  if (src.type !== 'v' && src.type !== 'uv') return channels;
  const words = Math.ceil((dst.hstride * TYPE_BYTES[dst.type]) / 2);
  return { ...channels, constants: channels.constants.map((_, i, all) => all[(i * words) % all.length]) };
}

/** The accumulator that an instruction reads or writes without naming it, if it does. */
export function implicitAccumulatorOf(inst: Instruction, target: Target): Channels | undefined {
  if (!readsAccumulator(inst) && !writesAccumulator(inst)) return undefined;
  const { type } = inst.dst;
  return channelsOf(
    arf(ARF.acc, type, (inst.channelOffset % target.grfDwords) * TYPE_BYTES[type]),
    inst.execSize,
    true,
    target,
  );
}

/** Points the channels of an indirect operand at where `a0` now says. */
export function resolveIndirect(
  { pattern }: Channels,
  operand: Operand,
  isDst: boolean,
  enabled: number,
  { grfBytes, grfCount }: Target,
): void {
  const { reg, offsetBytes, vstride, width, hstride } = operand;
  const size = TYPE_BYTES[operand.type];
  pattern.fill(0);
  for (let i = 0; i < MAX_LANES; i++) {
    if (!((enabled >>> i) & 1)) continue;
    const perRow = !isDst && vstride === VXH;
    const word = reg + (perRow ? Math.floor(i / width) : 0);
    if (word >= 16) throw new SimulationError('an indirect region runs past a0');
    const within = isDst || perRow ? (isDst ? i : i % width) * hstride * size : sourceChannelBytes(operand, i);
    const address = (U16[PLACE.address / 2 + word] + offsetBytes + within) & 0xffff;
    if (address % size || address >= grfCount * grfBytes) {
      throw new SimulationError(`channel ${i} has the bad register address ${hex(address)}`);
    }
    pattern[i] = address / size;
  }
}

// biome-ignore format: one loop for each type, so that each sees one kind of array
export function readChannels({ type, base, pattern, constants }: Channels, lanes: Lanes, count: number): void {
  switch (type) {
    case 'ud': for (let i = 0; i < count; i++) lanes[i] = U32[base + pattern[i]]; break;
    case 'd': for (let i = 0; i < count; i++) lanes[i] = I32[base + pattern[i]]; break;
    case 'constant': for (let i = 0; i < count; i++) lanes[i] = constants[i & (constants.length - 1)]; break;
    case 'f': for (let i = 0; i < count; i++) lanes[i] = F32[base + pattern[i]]; break;
    case 'df': for (let i = 0; i < count; i++) lanes[i] = F64[base + pattern[i]]; break;
    case 'uw': for (let i = 0; i < count; i++) lanes[i] = U16[base + pattern[i]]; break;
    case 'w': for (let i = 0; i < count; i++) lanes[i] = I16[base + pattern[i]]; break;
    case 'ub': for (let i = 0; i < count; i++) lanes[i] = U8[base + pattern[i]]; break;
    case 'b': for (let i = 0; i < count; i++) lanes[i] = I8[base + pattern[i]]; break;
    default: for (let i = 0; i < count; i++) lanes[i] = halfToNumber(U16[base + pattern[i]]);
  }
}

/** Integers wrap to the type. Floats must already be rounded to it. */
// biome-ignore format: as above
export function writeChannels({ type, base, pattern }: Channels, lanes: Lanes, count: number, enabled: number): void {
  switch (type) {
    case 'ud': case 'd': for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) I32[base + pattern[i]] = lanes[i]; break;
    case 'f': for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) F32[base + pattern[i]] = lanes[i]; break;
    case 'df': for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) F64[base + pattern[i]] = lanes[i]; break;
    case 'uw': case 'w': for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) U16[base + pattern[i]] = lanes[i]; break;
    case 'ub': case 'b': for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) U8[base + pattern[i]] = lanes[i]; break;
    default: for (let i = 0; i < count; i++) if ((enabled >>> i) & 1) U16[base + pattern[i]] = numberToHalf(lanes[i]);
  }
}
