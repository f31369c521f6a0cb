import { Annotations } from '../../spirv/annotations.ts';
import { AddressingModel, Decoration, LinkageType, SourceLanguage } from '../../spirv/enums.ts';
import { enumName, opName } from '../../spirv/grammar.ts';
import { kernelNote } from '../../spirv/kernel-notes.ts';
import {
  definitionsOf,
  invalidSpirv,
  moduleError,
  type SpirvInstruction,
  type SpirvModule,
} from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { decodeString, stringEnd } from '../../spirv/strings.ts';
import type { CompileError, SourcePosition } from '../../support/errors.ts';
import { TypeTable } from './types.ts';

export interface SpirvFunction {
  readonly header: SpirvInstruction;
  readonly parameters: SpirvInstruction[];
  /** Where its blocks lie in the module's instructions; empty for an import. */
  start: number;
  end: number;
  /** Its first source line, if it has one. */
  position: SourcePosition | null;
}

const indexes = new WeakMap<SpirvModule, ModuleIndex>();

/** The index of a module, made once however many kernels and platforms are compiled from it. */
export function indexOf(module: SpirvModule): ModuleIndex {
  if (!indexes.has(module)) indexes.set(module, new ModuleIndex(module));
  return indexes.get(module)!;
}

/** Finds things in a module by id or name. Nothing in a function's body is looked at. */
export class ModuleIndex {
  readonly module: SpirvModule;
  readonly isOpenCL = true;
  readonly functions: Map<number, SpirvFunction> = new Map();
  /** The functions that other modules may call, by name. */
  readonly exports: Map<string, number> = new Map();
  readonly strings: Map<number, string> = new Map();
  readonly types: TypeTable;
  /** The place of whatever has no line. */
  readonly wholeFile: SourcePosition;
  /** The newest OpenCL C among the module's sources, as SPIR-V counts: 102000 is 1.2. */
  languageVersion = 0;
  private readonly definitions: (SpirvInstruction | undefined)[];
  private readonly annotations: Annotations;
  private readonly executionModes: SpirvInstruction[] = [];
  private readonly globals = new Set<number>();
  private addressingModel: number = AddressingModel.Logical;

  constructor(module: SpirvModule) {
    this.module = module;
    this.wholeFile = { file: module.file ?? '', line: 0, column: 0 };
    this.definitions = definitionsOf(module);
    this.annotations = new Annotations(module);
    this.types = new TypeTable(this);
    const { instructions } = module;
    let line: SpirvInstruction | null = null;
    for (let at = 0; at < instructions.length; at++) {
      if (instructions[at].opcode === Op.Line) line = instructions[at];
      else if (instructions[at].opcode !== Op.Function) this.addDeclaration(instructions[at]);
      else at = this.addFunction(at, instructions[at - 1] === line ? line : null);
    }
  }

  invalid(reason: string): CompileError {
    return invalidSpirv(this.module.file, reason);
  }

  definition(id: number): SpirvInstruction {
    const definition = this.definitions[id];
    if (!definition) throw this.invalid(`%${id} is not defined`);
    return definition;
  }

  /** Whether an id is defined outside every function. */
  isGlobal(id: number): boolean {
    return this.globals.has(id);
  }

  /** The operands of the first decoration of this kind. */
  decoration(id: number, kind: number): number[] | undefined {
    return this.annotations
      .decorationsOf(id)
      .find((decoration) => decoration[0] === kind)
      ?.slice(1);
  }

  hasParameterAttribute(id: number, attribute: number): boolean {
    return this.annotations.hasDecoration(id, Decoration.FuncParamAttr, attribute);
  }

  /** The operands of a function's execution mode. */
  executionMode(id: number, mode: number): number[] | undefined {
    return this.executionModes.find(({ operands }) => operands[0] === id && operands[1] === mode)?.operands.slice(2);
  }

  /** The name under which an id is linked, or else its name for debugging. */
  nameOf(id: number): string | undefined {
    const linkage = this.decoration(id, Decoration.LinkageAttributes);
    return linkage ? decodeString(linkage) : this.annotations.nameOf(id);
  }

  note(key: string, kernel: string): string | undefined {
    return kernelNote(this.strings.values(), key, kernel);
  }

  isImported(id: number): boolean {
    return this.decoration(id, Decoration.LinkageAttributes)?.at(-1) === LinkageType.Import;
  }

  positionOf({ operands: [file, line, column] }: SpirvInstruction): SourcePosition {
    return { file: this.strings.get(file) ?? this.wholeFile.file, line, column };
  }

  /** The value of an integer constant, as far as a number holds it. */
  integer(id: number): number | undefined {
    const { opcode, operands } = this.definition(id);
    if (opcode === Op.ConstantNull) return 0;
    if (opcode === Op.Constant || opcode === Op.SpecConstant) return operands[0] + (operands[1] ?? 0) * 2 ** 32;
    return undefined;
  }

  checkAddressing(): void {
    if (this.addressingModel === AddressingModel.Physical64) return;
    const name = enumName('AddressingModel', this.addressingModel);
    throw moduleError(this.module.file, `not supported: the ${name} addressing model; kernels need Physical64`);
  }

  private addDeclaration(declaration: SpirvInstruction): void {
    const { opcode, id, operands } = declaration;
    if (id) this.globals.add(id);
    switch (opcode) {
      case Op.MemoryModel:
        this.addressingModel = operands[0];
        break;
      case Op.Source:
        if (operands[0] === SourceLanguage.OpenCL_C) this.languageVersion = Math.max(this.languageVersion, operands[1]);
        break;
      case Op.ExecutionMode:
      case Op.ExecutionModeId:
        this.executionModes.push(declaration);
        break;
      case Op.String:
      case Op.ExtInstImport:
        this.strings.set(id, decodeString(operands));
        break;
    }
  }

  /** Returns the index of the function's last instruction. */
  private addFunction(first: number, lineBefore: SpirvInstruction | null): number {
    const { instructions } = this.module;
    const header = instructions[first];
    const func: SpirvFunction = { header, parameters: [], start: 0, end: 0, position: null };
    let line = lineBefore;
    let at = first + 1;
    for (; instructions[at]?.opcode !== Op.FunctionEnd; at++) {
      const each = instructions[at];
      if (!each || each.opcode === Op.Function)
        throw this.invalid(`function %${header.id} has no ${opName(Op.FunctionEnd)}`);
      if (each.opcode === Op.Line) line ??= each;
      else if (func.start > 0) continue;
      else if (each.opcode === Op.FunctionParameter) func.parameters.push(each);
      else if (each.opcode === Op.Label) func.start = at;
    }
    func.end = func.start && at;
    func.position = line && this.positionOf(line);
    this.functions.set(header.id, func);
    const linkage = this.decoration(header.id, Decoration.LinkageAttributes);
    if (linkage && func.start > 0 && linkage[stringEnd(linkage, 0)] !== LinkageType.Import) {
      this.exports.set(decodeString(linkage), header.id);
    }
    return at;
  }
}
