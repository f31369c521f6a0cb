import {
  bitsOf,
  type EnumKind,
  enumerantsOf,
  INSTRUCTIONS,
  isMask,
  OPENCL_STD_INSTRUCTIONS,
  type OperandKind,
  type OperandLayout,
  opName,
} from './grammar.ts';
import { PARAMETER_LAYOUTS } from './layouts.ts';
import { definitionsOf, invalidSpirv, type SpirvInstruction, type SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { decodeString, stringEnd } from './strings.ts';

/** Pairs arrive as their halves. `opaque` is the rest of an instruction, after something that the grammar lacks. */
export type VisitedKind = Exclude<OperandKind, 'case' | 'member'> | 'opaque';

/** Told of each operand and the words `start` to `end` that it takes. */
export type OperandVisitor = (kind: VisitedKind, start: number, end: number) => void;

const ONLY_IDS: readonly OperandLayout[] = [{ kind: 'id', optional: true, repeated: true }];

/** Splits the operand words of a module's instructions as the grammar says, and throws where they do not fit it. */
export class OperandWalker {
  readonly definitions: (SpirvInstruction | undefined)[];
  private readonly file: string | undefined;
  private readonly setNames = new Map<number, string>();
  private current!: SpirvInstruction;
  private visit!: OperandVisitor;
  private at = 0;
  private isOpaque = false;

  constructor(module: SpirvModule) {
    this.definitions = definitionsOf(module);
    this.file = module.file;
    for (const { opcode, id, operands } of module.instructions) {
      if (opcode === Op.ExtInstImport) this.setNames.set(id, decodeString(operands));
    }
  }

  /** The name of the extended set that an OpExtInst belongs to. */
  setOf({ operands }: SpirvInstruction): string | undefined {
    return this.setNames.get(operands[0]);
  }

  walk(instruction: SpirvInstruction, visit: OperandVisitor): void {
    this.current = instruction;
    this.visit = visit;
    this.at = 0;
    this.isOpaque = false;
    this.takeAll(INSTRUCTIONS.get(instruction.opcode)?.operands);
    if (this.at < instruction.operands.length) this.fail('has too many operands');
  }

  private fail(reason: string): never {
    throw invalidSpirv(this.file, `${opName(this.current.opcode)} ${reason}`);
  }

  private takeAll(layouts: readonly OperandLayout[] | undefined): void {
    const { length } = this.current.operands;
    if (!layouts) {
      if (this.at < length || this.at === 0) this.take('opaque', length - this.at);
      this.isOpaque = true;
      return;
    }
    for (const { kind, optional, repeated } of layouts) {
      if (this.isOpaque || (optional && this.at === length)) return;
      do this.takeOperand(kind);
      while (repeated && this.at < length);
    }
  }

  private take(kind: VisitedKind, words: number): void {
    const start = this.at;
    this.at += words;
    if (this.at > this.current.operands.length) this.fail('has too few operands');
    this.visit(kind, start, this.at);
  }

  private takeOperand(kind: OperandKind): void {
    const { operands, type } = this.current;
    const word = operands[this.at];
    switch (kind) {
      case 'id':
      case 'word':
        this.take(kind, 1);
        break;
      case 'string':
        this.take(kind, stringEnd(operands, this.at) - this.at);
        break;
      case 'number':
        this.take(kind, this.literalWords(type));
        break;
      case 'case':
        this.take('number', this.literalWords(this.definitions[operands[0]]?.type ?? 0));
        this.take('id', 1);
        break;
      case 'member':
        this.take('id', 1);
        this.take('word', 1);
        break;
      case 'extended':
        this.take(kind, 1);
        this.takeAll(this.extendedLayout(word));
        break;
      case 'opcode':
        this.take(kind, 1);
        if (word === Op.SpecConstantOp) this.fail('cannot be nested');
        this.takeAll(INSTRUCTIONS.get(word)?.operands);
        break;
      default:
        this.takeEnumerant(kind, word);
    }
  }

  private takeEnumerant(kind: EnumKind, value: number): void {
    this.take(kind, 1);
    const enumerants = enumerantsOf(kind);
    for (const part of isMask(kind) ? bitsOf(value) : [value]) {
      const parameters = enumerants.get(part)?.operands;
      if (parameters || kind in PARAMETER_LAYOUTS) this.takeAll(parameters);
    }
  }

  private literalWords(typeId: number): number {
    const type = this.definitions[typeId];
    if (type?.opcode !== Op.TypeInt && type?.opcode !== Op.TypeFloat) this.fail('needs a numeric type');
    return Math.ceil(type.operands[0] / 32) || 1;
  }

  private extendedLayout(number: number): readonly OperandLayout[] | undefined {
    const set = this.setOf(this.current) ?? this.fail('names no imported instruction set');
    if (set === 'OpenCL.std') return OPENCL_STD_INSTRUCTIONS.get(number)?.operands;
    return set === 'GLSL.std.450' || set.startsWith('NonSemantic.') ? ONLY_IDS : undefined;
  }
}
