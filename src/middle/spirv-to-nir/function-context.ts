import type { AluOp } from '../../nir/alu-ops.ts';
import { type Operand as AluOperand, Builder } from '../../nir/builder.ts';
import type { Instr, Variable } from '../../nir/instr.ts';
import { Block, type NirFunction, type Shader } from '../../nir/shader.ts';
import { opName } from '../../spirv/grammar.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { badInput, type CompileError, type SourcePosition, unsupported } from '../../support/errors.ts';
import type { ModuleIndex } from './module-index.ts';
import { bitSizesOf, componentOf, type Operand, type SpirvType } from './types.ts';

/** Gives the scalars of an instruction's result. `type` is the result's, or `void`. */
export type Handler = (context: FunctionContext, instruction: SpirvInstruction, type: SpirvType) => Instr[];
export type Handlers = Record<number, Handler>;

/** What the functions of one module share. */
export interface ModuleContext {
  readonly index: ModuleIndex;
  readonly shader: Shader;
  /** Multiplies and adds may fuse unless they say otherwise. */
  readonly contracts: boolean;
  /** Calls to functions without a body are left for a later link. */
  readonly keepsImports: boolean;
  /** For a checked build. */
  readonly marksDeclarations: boolean;
  readonly variables: Map<number | string, Variable>;
  /** Queues a function for translation, and gives its name in the shader. */
  require(id: number): string;
  /** Runs `task` later, where running it now could recurse without bound. */
  defer(task: () => void): void;
  translate(context: FunctionContext, instruction: SpirvInstruction): void;
}

/** A value is held as scalars, so one that is larger has to stay in memory. */
const MAX_VALUE_SCALARS = 65_536;
const MAX_CONSTANT_DEPTH = 300;

/** SPIR-V whose operands do not fit together shows here, as an operation on the wrong widths. */
class CheckingBuilder extends Builder {
  reject!: () => CompileError;

  override alu(op: AluOp, ...operands: AluOperand[]): Instr {
    if (operands.includes(undefined!)) throw this.reject();
    return super.alu(op, ...operands);
  }

  protected override emitAlu(op: AluOp, srcs: Instr[], bitSize: number): Instr {
    const instr = super.emitAlu(op, srcs, bitSize);
    const types = instr.info.alu!.srcs;
    let width = 0;
    for (let i = 0; i < srcs.length; i++) {
      if (types[i].bitSize === 0) width ||= srcs[i].bitSize;
      const isFloat = types[i].base === 'float';
      const fits = srcs[i].bitSize === (types[i].bitSize || width) && !(isFloat && srcs[i].bitSize < 16);
      if (!fits || srcs[i].components > 1) throw this.reject();
    }
    return instr;
  }
}

/** The state of one function's translation: its values by id, and where instructions go. */
export class FunctionContext {
  readonly module: ModuleContext;
  readonly index: ModuleIndex;
  readonly b: Builder;
  /** The instruction being translated. */
  current: SpirvInstruction;
  /** Where the function's value goes, and its type. */
  result: { address: Instr; type: SpirvType } | null = null;
  private readonly values = new Map<number, Operand>();
  /** Comes before the first block, and holds the addresses and constant expressions that any block may use. */
  private readonly prologue = new Block();
  private readonly start: SourcePosition;
  private constantDepth = 0;

  constructor(module: ModuleContext, fn: NirFunction, id: number) {
    const { header, position } = module.index.functions.get(id)!;
    this.module = module;
    this.index = module.index;
    this.b = Object.assign(new CheckingBuilder(fn), { reject: () => this.mismatch() });
    this.current = header;
    this.start = position ?? module.index.wholeFile;
  }

  /** The nearest known place, for messages. */
  get position(): SourcePosition {
    return this.b.position ?? this.start;
  }

  invalid(reason: string): CompileError {
    const { opcode, id } = this.current;
    return badInput(`invalid SPIR-V: ${opName(opcode)}${id ? ` %${id}` : ''} ${reason}`, this.position);
  }

  mismatch(): CompileError {
    return this.invalid('has operands of the wrong type');
  }

  expect(condition: unknown): void {
    if (!condition) throw this.mismatch();
  }

  unsupported(feature: string): CompileError {
    return unsupported(feature, this.position);
  }

  /** A type that a value may have. */
  valueType(id: number): SpirvType {
    return this.checkValueType(this.index.types.get(id));
  }

  checkValueType(type: SpirvType): SpirvType {
    if (type.feature) throw this.unsupported(type.feature);
    if (type.scalarCount > MAX_VALUE_SCALARS)
      throw this.unsupported(`values of more than ${MAX_VALUE_SCALARS} scalars`);
    return type;
  }

  checkShape(values: Instr[], type: SpirvType): Instr[] {
    this.expect(values.length === type.scalarCount);
    const sizes = type.bitSize ? null : bitSizesOf(type);
    for (let i = 0; i < values.length; i++) this.expect(values[i]?.bitSize === (sizes ? sizes[i] : type.bitSize));
    return values;
  }

  define(id: number, type: SpirvType, values: Instr[]): void {
    this.values.set(id, { type, values: this.checkShape(values, type) });
  }

  operand(id: number): Operand {
    if (!this.values.has(id) && this.index.isGlobal(id)) this.translateGlobal(id);
    const operand = this.values.get(id);
    if (!operand || (this.constantDepth > 0 && !this.index.isGlobal(id)))
      throw this.invalid(`uses %${id}, which has no value there`);
    return operand;
  }

  /** The components of a scalar or vector; `count` of them, if it is given. */
  components(id: number, kind?: SpirvType['kind'], count?: number): Instr[] {
    const { type, values } = this.operand(id);
    this.expect(type.bitSize > 0 && (!kind || componentOf(type).kind === kind) && (!count || values.length === count));
    return values;
  }

  scalar(id: number, kind: SpirvType['kind']): Instr {
    return this.components(id, kind, 1)[0];
  }

  /** The value of an integer operand that is a constant. */
  constant(id: number): number | undefined {
    const value = this.scalar(id, 'int');
    return value.isConst ? Number(value.value) : undefined;
  }

  /** Builds instructions that dominate the whole function. */
  inPrologue<Result>(build: () => Result): Result {
    const { b, current } = this;
    const { flags } = b;
    const result = b.inside([this.prologue], build);
    b.flags = flags;
    this.current = current;
    return result;
  }

  /** Puts the prologue in place. */
  finish(): void {
    const first = this.b.fn.body[0] as Block;
    first.instrs = this.prologue.instrs.concat(first.instrs);
  }

  private translateGlobal(id: number): void {
    if (++this.constantDepth > MAX_CONSTANT_DEPTH) throw this.invalid('uses a constant that is nested too deeply');
    this.inPrologue(() => this.module.translate(this, this.index.definition(id)));
    this.constantDepth--;
  }
}
