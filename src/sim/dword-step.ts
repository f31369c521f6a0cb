/**
 * A short cut for most of what kernels run: integer instructions that wrap to a dword and set no flag. They work on
 * the registers in place, without the trip through doubles that `AluStep` makes.
 */

import type { Instruction } from '../hardware/isa/instruction.ts';
import type { Opcode } from '../hardware/isa/opcodes.ts';
import { isScalar, type Operand, strideOf, TYPE_BYTES } from '../hardware/isa/operand.ts';
import { asBitCopy } from './alu.ts';
import { type Channels, channelsOf, MAX_LANES } from './operands.ts';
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
/** On the others, a negated source is inverted or needs more than 32 bits. */
const WRAPS_NEGATION = new Set<Opcode>(['mov', 'add', 'add3', 'mul', 'mad']);

/** A source that is first copied to dword `at`, as `count` dwords. */
interface Staged {
  readonly channels: Channels;
  readonly sign: number;
  readonly at: number;
  readonly count: number;
}

// biome-ignore format: one loop for each type
function stage({ channels: { type, base, pattern }, sign, at, count }: Staged): void {
  switch (type) {
    case 'uw': for (let i = 0; i < count; i++) I32[at + i] = Math.imul(sign, U16[base + pattern[i]]); break;
    case 'w': for (let i = 0; i < count; i++) I32[at + i] = Math.imul(sign, I16[base + pattern[i]]); break;
    default: for (let i = 0; i < count; i++) I32[at + i] = Math.imul(sign, I32[base + pattern[i]]);
  }
}

/** Whether no channel of the result overwrites what a later channel reads. */
function canReadInPlace(src: Operand, { dst, execSize }: Instruction, grfBytes: number): boolean {
  const stride = isScalar(src) ? 0 : strideOf(src);
  if (src.negate || !isDword(src) || stride === undefined) return false;
  const distance = ((dst.reg - src.reg) * grfBytes + dst.offsetBytes - src.offsetBytes) / 4;
  return (
    (distance === 0 && stride === dst.hstride) ||
    distance > stride * (execSize - 1) ||
    -distance >= dst.hstride * execSize
  );
}

export class DwordStep extends Step {
  static accepts(original: Instruction): boolean {
    const inst = asBitCopy(original);
    const { opcode, dst, srcs } = inst;
    if (!LOOPS[opcode] || inst.saturate || inst.accWrite || inst.condition !== 'none') return false;
    if ((opcode === 'mul' || opcode === 'mad') && TYPE_BYTES[srcs[srcs.length - 1].type] === 4) return false;
    const isPlain = (src: Operand): boolean =>
      (src.file === 'grf' || src.file === 'imm') &&
      (isDword(src) || isWord(src)) &&
      !src.abs &&
      (!src.negate || (src.file === 'grf' && WRAPS_NEGATION.has(opcode)));
    return dst.file === 'grf' && isDword(dst) && srcs.every(isPlain);
  }

  private readonly loop: Loop;
  private readonly places: Places;
  private readonly staged: Staged[] = [];
  /** Pairs of a dword's place and its value. */
  private readonly immediates: number[] = [];

  constructor(...base: ConstructorParameters<typeof Step>) {
    super(...base);
    const { target } = this;
    const inst = asBitCopy(this.inst);
    const { opcode, dst, srcs, execSize } = inst;
    const [a, b = a, c = a] = srcs.map((src, i) => {
      const channels = channelsOf(src, execSize, false, target);
      const at = PLACE.staging / 4 + i * MAX_LANES;
      if (src.file === 'imm') this.immediates.push(at, channels.constants[0] | 0);
      else if (canReadInPlace(src, inst, target.grfBytes)) return [channels.base, isScalar(src) ? 0 : strideOf(src)!];
      else this.staged.push({ channels, sign: src.negate ? -1 : 1, at, count: isScalar(src) ? 1 : execSize });
      return [at, isScalar(src) ? 0 : 1];
    });
    const d = channelsOf(dst, execSize, true, target).base;
    this.loop = LOOPS[opcode]!;
    this.places = { d, a: a[0], b: b[0], c: c[0], dStep: dst.hstride, aStep: a[1], bStep: b[1], cStep: c[1] };
  }

  run(thread: Thread): void {
    const { staged, immediates } = this;
    const enabled = this.enabledChannels(thread);
    thread.scoreboard.issue(this.access, enabled !== 0);
    for (let i = 0; i < immediates.length; i += 2) I32[immediates[i]] = immediates[i + 1];
    for (let i = 0; i < staged.length; i++) stage(staged[i]);
    this.loop(this.places, enabled);
  }
}
