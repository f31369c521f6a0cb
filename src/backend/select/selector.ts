import { type DataType, TYPE_BYTES } from '../../hardware/isa/operand.ts';
import type { Target } from '../../hardware/targets.ts';
import type { Instr } from '../../nir/instr.ts';
import type { Shader } from '../../nir/shader.ts';
import { countUses } from '../../nir/walk.ts';
import { InternalError } from '../../support/errors.ts';
import { type Builder, Cursor, type Flag } from '../ir/builder.ts';
import { type Block, imm, type Operand, type Program, part, retype, view } from '../ir/ir.ts';
import { gather } from '../ir/messages.ts';
import { ThreadValues } from '../ir/thread-values.ts';
import type { InputRegisters } from '../launch-abi.ts';
import { analyzePerLane } from './analyze-per-lane.ts';

/** Emits one NIR instruction, with `b` as wide as its result, and returns the result's components. */
export type Rule = (s: Selector, b: Builder, instr: Instr) => Operand | Operand[] | null;
export type Rules = Partial<Record<Instr['op'], Rule>>;

const dwordsIn = (operand: Operand): Operand[] =>
  TYPE_BYTES[operand.type] === 8 ? [part(operand.reg!, 0), part(operand.reg!, 1)] : [operand];

function areSideBySide([low, high]: Operand[]): boolean {
  const { reg, component } = low;
  const holdsPairs = reg?.kind === 'block' ? reg.laneGroup === 1 : reg?.paired === true;
  return holdsPairs && high.reg === reg && component % 2 === 0 && high.component === component + 1;
}

/**
 * What the rules share. Every instruction is selected on its own, in order. A rule may also look through its sources
 * and do their work itself; what that leaves unused is removed afterwards.
 */
export class Selector extends Cursor {
  readonly shader: Shader;
  readonly target: Target;
  readonly thread: ThreadValues;
  readonly uses: Uint32Array;
  readonly inputs: InputRegisters;
  /** Per-lane Booleans other than phis, by id. The others are values of all ones or zeros. */
  readonly flags: (Flag | undefined)[];
  block: Block;
  /** The block before the outermost loop that is being selected. */
  preheader: Block | null = null;
  private readonly perLane: Uint8Array;
  private readonly values: (Operand[] | undefined)[];
  private readonly homes: Int32Array;
  private readonly blockMemo = new Map<string | number, unknown>();
  private readonly loopConstants = new Map<number, Operand>();

  constructor(shader: Shader, program: Program, inputs: InputRegisters) {
    super(program, program.blocks[0].insts);
    const fn = shader.entry!;
    this.shader = shader;
    this.target = program.target;
    this.thread = new ThreadValues(program);
    this.inputs = inputs;
    this.uses = countUses(fn);
    this.block = program.blocks[0];
    this.perLane = analyzePerLane(fn, program.target);
    this.flags = new Array(fn.idCount);
    this.values = new Array(fn.idCount);
    this.homes = new Int32Array(fn.idCount);
  }

  enter(block: Block): void {
    this.block = block;
    this.insts = block.insts;
    this.blockMemo.clear();
    if (!this.preheader) this.loopConstants.clear();
  }

  /** `make()`, unless this block already has it. */
  reuse<Value>(key: string | number, make: () => Value): Value {
    if (!this.blockMemo.has(key)) this.blockMemo.set(key, make());
    return this.blockMemo.get(key) as Value;
  }

  /** Constants that loops need are set up before the outermost one. */
  override constant(bits: number): Operand {
    let constant = this.loopConstants.get(bits);
    if (!constant) {
      constant = this.preheader ? new Cursor(this.program, this.preheader.insts).constant(bits) : super.constant(bits);
      this.loopConstants.set(bits, constant);
    }
    return constant;
  }

  isPerLane(instr: Instr): boolean {
    return this.perLane[instr.id] === 1;
  }

  builderFor(instr: Instr): Builder {
    return this.isPerLane(instr) ? this.lanes : this.scalar;
  }

  define(instr: Instr, result: Operand | Operand[] | null): void {
    this.homes[instr.id] = this.block.index;
    if (result)
      this.values[instr.id] = (Array.isArray(result) ? result : dwordsIn(result)).map((dword) => retype(dword, 'ud'));
  }

  isInThisBlock(instr: Instr): boolean {
    return this.homes[instr.id] === this.block.index;
  }

  /** Its user may do its work, and nothing else keeps it alive. */
  isFoldable(instr: Instr): boolean {
    return this.uses[instr.id] === 1 && (this.isInThisBlock(instr) || !this.isPerLane(instr));
  }

  /** A dword for each component, or two if they have 64 bits. */
  dwords(instr: Instr): Operand[] {
    if (instr.isFloating) {
      if (instr.bitSize === 64) return [imm(instr.low), imm(Number(instr.value >> 32n))];
      return [imm(instr.bitSize === 1 ? -instr.low : instr.low)];
    }
    const dwords = this.values[instr.id];
    if (!dwords) throw new InternalError(`the result of ${instr.op} is not in a register`);
    return dwords;
  }

  value(instr: Instr, type: DataType = 'ud'): Operand {
    return retype(TYPE_BYTES[type] === 8 ? this.pair(instr) : this.dwords(instr)[0], type);
  }

  /** Both halves of a 64-bit value as one operand. Those of an argument already lie side by side. */
  private pair(instr: Instr): Operand {
    const b = this.builderFor(instr);
    const halves = b.isScalar && instr.info.alu?.kind === 'joinHalves' && instr.srcs.map((src) => this.value(src));
    const found = [halves, this.dwords(instr)].find((each) => each && areSideBySide(each));
    return found
      ? view(found[0], { count: 2 })
      : this.reuse(`pair ${instr.id}`, () => gather(b, this.dwords(instr), b.pairShape));
  }
}
