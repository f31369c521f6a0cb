/**
 * Computes in words what was widened from bytes or words, or is cut back to them. Such an instruction moves half as
 * much, and needs no extension before it. Runs before registers merge.
 */

import { type DataType, isFloatType, isSignedType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import { type Inst, imm, type MachineOp, type Operand, type Program, type Reg, retype } from '../ir/ir.ts';
import { optDeadCode } from './opt-dead-code.ts';

/** The low word of the result depends only on those of the sources. */
const KEEPS_LOW_WORD = new Set<MachineOp>(['mov', 'add', 'mul', 'mad', 'and', 'or', 'xor', 'not', 'shl', 'sel']);
/** What fits a word going in does so coming out. Of `sel`, that is the minimum and the maximum. */
const STAYS_IN_RANGE = new Set<MachineOp>(['sel', 'avg', 'shr', 'asr']);

const wordLike = (type: DataType): 'w' | 'uw' => (isSignedType(type) ? 'w' : 'uw');
const isNarrow = ({ type }: Operand): boolean => TYPE_BYTES[type] < 4;
const isShift = (op: MachineOp): boolean => op === 'shl' || op === 'shr' || op === 'asr';

const isPlainInteger = ({ reg, type, abs, strideBytes }: Operand): boolean =>
  !isFloatType(type) && TYPE_BYTES[type] <= 4 && !abs && strideBytes <= 0 && !reg?.paired && reg?.kind !== 'flag';

function isCandidate({ op, dst, srcs, width, flagOut, saturate }: Inst): boolean {
  if (width > 0 || flagOut || saturate || !dst.reg?.isSimple) return false;
  if (!KEEPS_LOW_WORD.has(op) && !STAYS_IN_RANGE.has(op)) return false;
  const hasSmallCount = !isShift(op) || (!srcs[1].reg && srcs[1].bits < 16);
  return hasSmallCount && isPlainInteger(dst) && srcs.every(isPlainInteger);
}

const isExtension = ({ op, srcs: [src] }: Inst): boolean => op === 'mov' && !!src.reg && isNarrow(src) && !src.negate;

/** How much of each lane's dword the instruction reads. */
function bytesRead({ crossesLanes, message }: Inst, src: Operand, index: number): number {
  if (message?.kind === 'store' && message.space !== 'scratch' && index === 1) return message.elementBytes;
  return crossesLanes || src.strideBytes >= 0 ? 4 : src.offsetBytes + TYPE_BYTES[src.type];
}

class Narrower {
  /** By register id: the only instruction that writes it, if that is a candidate; and the word that it extends. */
  private readonly writers: (Inst | undefined)[];
  private readonly extended: (DataType | undefined)[];
  private readonly program: Program;

  constructor(program: Program) {
    this.program = program;
    this.writers = new Array(program.regs.length);
    this.extended = new Array(program.regs.length);
    const writes = new Uint32Array(program.regs.length);
    program.forEachInst((inst) => {
      const { reg } = inst.dst;
      if (reg) this.writers[reg.id] = ++writes[reg.id] === 1 && isCandidate(inst) ? inst : undefined;
    });
  }

  private takes(inst: Inst): boolean {
    return inst.dst.reg !== null && this.writers[inst.dst.reg.id] === inst;
  }

  private fits({ reg, type, bits, negate, offsetBytes, strideBytes }: Operand, word: DataType): boolean {
    if (TYPE_BYTES[type] < 4) return wordLike(type) === word && !negate;
    if (word === 'w' && type !== 'd') return false;
    if (!reg) return word === 'w' ? (bits << 16) >> 16 === (bits | 0) : bits <= 0xffff;
    return this.extended[reg.id] === word && !negate && offsetBytes === 0 && strideBytes < 0;
  }

  /** Reads as words the sources that are no more than that. */
  narrowSources(inst: Inst): void {
    if (!this.takes(inst) || isNarrow(inst.dst)) return;
    const { op, dst, srcs, flagIn } = inst;
    if (isExtension(inst)) this.extended[dst.reg!.id] = wordLike(srcs[0].type);
    if (!STAYS_IN_RANGE.has(op) || flagIn) return;
    const words: DataType[] = op === 'asr' ? ['w'] : op === 'shr' ? ['uw'] : ['uw', 'w'];
    const word = words.find((type) => (isShift(op) ? [srcs[0]] : srcs).every((src) => this.fits(src, type)));
    if (!word) return;
    inst.srcs = srcs.map((src) => asWord(src, word));
    this.extended[dst.reg!.id] = word;
  }

  /** Writes as words the results of which no more is read. A register with one writer is read only after that. */
  narrowResults(): void {
    const { blocks, regs } = this.program;
    const read = new Uint8Array(regs.length);
    for (let b = blocks.length - 1; b >= 0; b--) {
      for (let at = blocks[b].insts.length - 1; at >= 0; at--) {
        const inst = blocks[b].insts[at];
        const { op, dst, condition } = inst;
        const isCut = this.takes(inst) && read[dst.reg!.id] <= 2 && !inst.isRawMove;
        if (isCut && ((KEEPS_LOW_WORD.has(op) && condition === 'none') || inst.srcs.every(isNarrow))) {
          inst.dst = asWord(dst, wordLike(dst.type));
          inst.srcs = inst.srcs.map((src) => asWord(src, wordLike(src.type)));
        }
        for (let i = 0; i < inst.srcs.length; i++) {
          const src = inst.srcs[i];
          const bytes = bytesRead(inst, src, i);
          if (src.reg && bytes > read[src.reg.id]) read[src.reg.id] = bytes;
        }
      }
    }
  }

  /** Reads a word where an extension in the same block took it from. Only a first source may be a byte. Says if there was any. */
  skipExtensions(insts: Inst[]): boolean {
    const origins = new Map<number, Operand>();
    const holders = new Set<Reg | null>();
    let found = false;
    for (const inst of insts) {
      if (holders.delete(inst.dst.reg)) origins.clear();
      if (!this.takes(inst)) continue;
      const takesByte = this.program.target.hasByteCrossbar && inst.op !== 'mul' && inst.op !== 'mad';
      // A third source has no region of its own.
      for (let i = 0; i < Math.min(inst.srcs.length, 2) && origins.size > 0; i++) {
        const { reg, type, offsetBytes, strideBytes, negate } = inst.srcs[i];
        const origin = reg && TYPE_BYTES[type] === 2 && origins.get(reg.id);
        if (!origin || offsetBytes > 0 || strideBytes >= 0 || negate) continue;
        if (TYPE_BYTES[origin.type] === 2) inst.srcs[i] = retype(origin, type);
        else if (i === 0 && takesByte && wordLike(origin.type) === type) inst.srcs[i] = origin;
      }
      const { reg } = inst.srcs[0];
      if (reg?.kind !== 'vector' || !isExtension(inst) || TYPE_BYTES[inst.dst.type] === 1) continue;
      origins.set(inst.dst.reg!.id, inst.srcs[0]);
      holders.add(reg);
      found = true;
    }
    return found;
  }
}

function asWord(operand: Operand, word: DataType): Operand {
  if (isNarrow(operand)) return operand;
  return operand.reg ? retype(operand, word) : imm(operand.bits & 0xffff, word);
}

export function optWords(program: Program): void {
  const narrower = new Narrower(program);
  program.forEachInst((inst) => narrower.narrowSources(inst));
  narrower.narrowResults();
  if (program.blocks.filter(({ insts }) => narrower.skipExtensions(insts)).length > 0) optDeadCode(program);
}
