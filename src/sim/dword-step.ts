/**
 * A short cut for most of what kernels run: integer instructions that wrap to a dword and set no flag. They work on
 * the registers in place, without the trip through doubles that `AluStep` makes.
 */

import type { Instruction } from '../hardware/isa/instruction.ts';
import type { Opcode } from '../hardware/isa/opcodes.ts';
import { GRF_BYTES, isScalar, type Operand, strideOf, TYPE_BYTES } from '../hardware/isa/operand.ts';
import { asBitCopy } from './alu.ts';
import { type Channels, channelsOf } from './operands.ts';
import { I16, I32, PLACE, U16 } from './registers.ts';
import { Step, type Thread } from './thread.ts';

/** The dword of the first channel of the destination and of each source, and the step from each to the next. */
interface Places {
  d: number;
  a: number;
  b: number;
  c: number;
  dStep: number;
  aStep: number;
  bStep: number;
  cStep: number;
}

/** Bit 0 of `lanes` is the first channel. */
type Loop = (places: Places, lanes: number) => void;

// biome-ignore format: a table
const LOOPS: Partial<Record<Opcode, Loop>> = {
  mov: ({ d, a, dStep, aStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep) if (lanes & 1) I32[d] = I32[a];
  },
  add: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] + I32[b];
  },
  mul: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = Math.imul(I32[a], I32[b]);
  },
  and: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] & I32[b];
  },
  or: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] | I32[b];
  },
  xor: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] ^ I32[b];
  },
  shl: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] << I32[b];
  },
  shr: ({ d, a, b, dStep, aStep, bStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep) if (lanes & 1) I32[d] = I32[a] >>> I32[b];
  },
  add3: ({ d, a, b, c, dStep, aStep, bStep, cStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep, c += cStep) if (lanes & 1) I32[d] = I32[a] + I32[b] + I32[c];
  },
  mad: ({ d, a, b, c, dStep, aStep, bStep, cStep }, lanes) => {
    for (; lanes; lanes >>>= 1, d += dStep, a += aStep, b += bStep, c += cStep) if (lanes & 1) I32[d] = I32[a] + Math.imul(I32[b], I32[c]);
  },
};

const isDword = ({ type }: Operand): boolean => type === 'd' || type === 'ud';
const isWord = ({ type }: Operand): boolean => type === 'w' || type === 'uw';
/** Scalars are copied here first, widened to a dword. */
const STAGING = PLACE.null / 4;

function readInteger({ type, base, constants }: Channels): number {
  if (type === 'constant') return constants[0];
  return type === 'uw' ? U16[base] : type === 'w' ? I16[base] : I32[base];
}

function canReadInPlace(src: Operand, { dst, execSize }: Instruction): boolean {
  if (src.negate || src.abs || (src.file !== 'grf' && src.file !== 'imm')) return false;
  if (isScalar(src)) return isDword(src) || isWord(src);
  const stride = strideOf(src);
  if (!isDword(src) || stride === undefined) return false;
  const distance = ((dst.reg - src.reg) * GRF_BYTES + dst.offsetBytes - src.offsetBytes) / 4;
  return (
    (distance === 0 && stride === dst.hstride) || distance >= stride * execSize || -distance >= dst.hstride * execSize
  );
}

export class DwordStep extends Step {
  static accepts(original: Instruction): boolean {
    const inst = asBitCopy(original);
    const { opcode, dst, srcs } = inst;
    if (!LOOPS[opcode] || inst.saturate || inst.accWrite || inst.condition !== 'none') return false;
    if ((opcode === 'mul' || opcode === 'mad') && TYPE_BYTES[srcs[srcs.length - 1].type] === 4) return false;
    return dst.file === 'grf' && isDword(dst) && srcs.every((src) => canReadInPlace(src, inst));
  }

  private readonly loop: Loop;
  private readonly places: Places;
  private readonly scalars: Channels[] = [];

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const { opcode, dst, srcs, execSize } = asBitCopy(this.inst);
    const [a, b = a, c = a] = srcs.map((src) => {
      const channels = channelsOf(src, execSize, false);
      return isScalar(src) ? [STAGING + this.scalars.push(channels) - 1, 0] : [channels.base, strideOf(src)!];
    });
    const d = channelsOf(dst, execSize, true).base;
    this.loop = LOOPS[opcode]!;
    this.places = { d, a: a[0], b: b[0], c: c[0], dStep: dst.hstride, aStep: a[1], bStep: b[1], cStep: c[1] };
    this.slots = Math.ceil(execSize / 8);
  }

  run(thread: Thread): void {
    const { scalars } = this;
    const enabled = this.enabledChannels(thread);
    thread.scoreboard.issue(this.access, enabled !== 0);
    for (let i = 0; i < scalars.length; i++) {
      I32[STAGING + i] = readInteger(scalars[i]);
    }
    this.loop(this.places, enabled);
  }
}
