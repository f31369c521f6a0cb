/**
 * LLVM IR for spir or spir64 to SPIR-V for OpenCL. Kernels, exported functions and what they call are translated. A function
 * that cannot be translated becomes a call to an import that names the missing feature, so it fails only the kernels
 * that reach it.
 */

import type { ValueLayout } from '../../kernel/kernel.ts';
import {
  Decoration,
  FunctionControl,
  FunctionParameterAttribute,
  LinkageType,
  SourceLanguage,
} from '../../spirv/enums.ts';
import { KERNEL_TWIN } from '../../spirv/kernel-notes.ts';
import { instruction, type SpirvInstruction, type SpirvModule } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { CompileError, type SourcePosition } from '../../support/errors.ts';
import { unsupportedImportName } from '../../support/unsupported-import.ts';
import type { LlvmFunction, LlvmModule } from '../llvm/ir.ts';
import { VOID } from '../llvm/types.ts';
import { BodyTranslator, type ModuleScope } from './body-translator.ts';
import { Emitter } from './emitter.ts';
import { Globals } from './globals.ts';
import { declareEntryPoint, missingArgumentFeature } from './kernel-info.ts';
import type { Val } from './legal-types.ts';
import { ModuleBuilder } from './module-builder.ts';
import { parameterNames } from './parameter-names.ts';
import { functionTypeId, parameterTypeIds, returnedType } from './signature.ts';

export interface TranslationOptions {
  /** The name that SPIR-V gives to a source file of the debug information. */
  fileName?(path: string): string;
  /** The layouts of each kernel's arguments, by kernel. */
  argumentLayouts?: Map<string, ValueLayout[]>;
  /** The names of built-ins that the source declares itself. */
  overloadedBuiltins?: Set<string>;
  /** Whether later stages may fuse multiplications and additions beyond those that clang fused. */
  allowsContraction?: boolean;
  correctlyRoundedDivideSqrt?: boolean;
  /** LLVM makes assumptions of its own, which are not worth an extension that the module's reader may lack. */
  keepsAssumptions?: boolean;
  /** As `__OPENCL_C_VERSION__` gives it. */
  version?: number;
  /** Whether the global size must be a multiple of the local size. */
  hasUniformGroups?: boolean;
  /** Not only those of kernels. The IR must be unoptimised, and have the names of its values. */
  namesAllParameters?: boolean;
}

interface FunctionState {
  readonly fn: LlvmFunction;
  readonly id: number;
  readonly callees: Set<FunctionState>;
  inputs: Set<number>;
}

/** The feature that an error from `unsupported` names. Any other error is thrown on. */
function featureOf(error: unknown): string {
  const feature = error instanceof CompileError && /^not supported: (.*)/s.exec(error.diagnostics[0].message)?.[1];
  if (!feature) throw error;
  return feature;
}

function markerFor(feature: string): LlvmFunction {
  return {
    name: unsupportedImportName(feature),
    isKernel: false,
    isExternal: true,
    section: '',
    returnType: VOID,
    parameters: [],
    attachments: new Map(),
    readBody: null,
  };
}

class ModuleTranslator implements ModuleScope {
  readonly llvm: LlvmModule;
  readonly globals: Globals;
  readonly correctlyRoundedDivideSqrt: boolean;
  readonly keepsAssumptions: boolean;
  readonly overloadedBuiltins: Set<string>;

  private readonly options: TranslationOptions;
  private readonly module: ModuleBuilder;
  /** Also the work list: iterating over a map visits what is added meanwhile. */
  private readonly functions = new Map<string, FunctionState>();
  private readonly fileIds = new Map<string, number>();
  private current: FunctionState | undefined;

  constructor(llvm: LlvmModule, options: TranslationOptions) {
    this.llvm = llvm;
    this.options = options;
    this.module = new ModuleBuilder(llvm.addressBits);
    this.globals = new Globals(this.module, llvm);
    this.correctlyRoundedDivideSqrt = options.correctlyRoundedDivideSqrt ?? false;
    this.keepsAssumptions = options.keepsAssumptions ?? false;
    this.overloadedBuiltins = options.overloadedBuiltins ?? new Set();
  }

  translate(): SpirvModule {
    for (const fn of this.llvm.functions.values()) if (fn.isKernel ? fn.readBody : isExported(fn)) this.calleeId(fn);
    for (const state of this.functions.values()) {
      this.current = state;
      this.translateFunction(state);
    }
    this.exportVariables();
    this.globals.declareInitializer();
    for (const state of this.functions.values()) {
      if (!state.fn.isKernel) continue;
      declareEntryPoint(this.module, this.llvm.metadata, {
        kernel: state.fn,
        id: state.id,
        inputs: reachedInputs(state),
        layouts: this.options.argumentLayouts?.get(state.fn.name),
        allowsContraction: this.options.allowsContraction ?? false,
        hasUniformGroups: this.options.hasUniformGroups ?? true,
      });
    }
    const { version } = this.options;
    if (version) this.module.add('strings', Op.Source, 0, 0, [SourceLanguage.OpenCL_C, sourceVersion(version)]);
    return this.module.finish();
  }

  calleeId(fn: LlvmFunction): number {
    let state = this.functions.get(fn.name);
    if (!state) {
      state = { fn, id: this.module.newId(), callees: new Set(), inputs: new Set() };
      this.functions.set(fn.name, state);
    }
    this.current?.callees.add(state);
    return state.id;
  }

  lineOperands({ file, line, column }: SourcePosition): number[] {
    if (!this.fileIds.has(file)) this.fileIds.set(file, this.module.string(this.options.fileName?.(file) ?? file));
    return [this.fileIds.get(file)!, line, column];
  }

  private exportVariables(): void {
    for (const { name, isExternal, initializer } of this.llvm.globals.values()) {
      try {
        if (isExternal && initializer) this.globals.address(name);
      } catch (error) {
        // The functions that use it have already been refused. If there are none, only the import tells of the loss.
        const marker = markerFor(featureOf(error));
        if (this.functions.has(marker.name)) continue;
        this.calleeId(marker);
        this.translateFunction(this.functions.get(marker.name)!);
      }
    }
  }

  private translateFunction(state: FunctionState): void {
    const { module } = this;
    const { fn, id } = state;
    const subprogram = fn.attachments.get('dbg');
    const position = fn.readBody && subprogram !== undefined ? this.llvm.metadata.position(subprogram) : null;
    const returnTypeId = module.type(returnedType(fn.returnType));
    const head = [instruction(Op.Function, returnTypeId, id, [FunctionControl.None, functionTypeId(module, fn)])];
    if (position) head.unshift(instruction(Op.Line, 0, 0, this.lineOperands(position)));
    module.name(id, fn.name);
    if (!fn.readBody) module.link(id, fn.name, LinkageType.Import);
    else if (isExported(fn)) module.link(id, fn.name, LinkageType.Export);

    const parameters = this.declareParameters(fn, head);
    const body = fn.readBody ? this.translateBody(state, parameters, position) : [];
    module.append(fn.readBody ? 'functions' : 'imports', head.concat(body, instruction(Op.FunctionEnd, 0, 0)));
  }

  private declareParameters(fn: LlvmFunction, head: SpirvInstruction[]): Map<string, Val> {
    const { module } = this;
    const names =
      this.options.namesAllParameters && !fn.isKernel
        ? parameterNames(fn)
        : this.llvm.metadata.items(fn.attachments.get('kernel_arg_name'));
    const values = new Map<string, Val>();
    for (const [i, parameter] of fn.parameters.entries()) {
      const ids = parameterTypeIds(module, parameter).map((typeId) => module.newId(typeId));
      for (const id of ids) head.push(instruction(Op.FunctionParameter, module.typeOfId[id], id));
      if (names[i]) module.name(ids[0], names[i]);
      if (parameter.byValue) module.decorate(ids[0], Decoration.FuncParamAttr, [FunctionParameterAttribute.ByVal]);
      if (fn.isKernel && parameter.noalias && parameter.readonly && !parameter.byValue) {
        const { NoAlias, NoWrite } = FunctionParameterAttribute;
        for (const attribute of [NoAlias, NoWrite]) module.decorate(ids[0], Decoration.FuncParamAttr, [attribute]);
      }
      if (parameter.alignment && (fn.isKernel || parameter.byValue))
        module.decorate(ids[0], Decoration.Alignment, [parameter.alignment]);
      values.set(parameter.name, { type: parameter.type, ids });
    }
    return values;
  }

  private translateBody(
    state: FunctionState,
    parameters: Map<string, Val>,
    start: SourcePosition | null,
  ): SpirvInstruction[] {
    const e = new Emitter(this.module);
    const translator = new BodyTranslator(e, this, parameters, state.fn.returnType);
    try {
      const body = translator.translate(state.fn.readBody!());
      const feature = state.fn.isKernel && missingArgumentFeature(state.fn);
      if (feature) return this.refusal(feature, start);
      this.module.append('decorations', e.decorations);
      state.inputs = e.inputs;
      return body;
    } catch (error) {
      return this.refusal(featureOf(error), translator.position ?? start);
    }
  }

  private refusal(feature: string, position: SourcePosition | null): SpirvInstruction[] {
    const e = new Emitter(this.module);
    this.current!.callees.clear();
    e.code.push(instruction(Op.Label, 0, this.module.newId()));
    if (position) e.statement(Op.Line, this.lineOperands(position));
    e.op(Op.FunctionCall, VOID, this.calleeId(markerFor(feature)));
    e.statement(Op.Unreachable, []);
    return e.code;
  }
}

/** SPIR-V has two digits for the minor version and three for the revision. */
const sourceVersion = (version: number): number => Math.floor(version / 100) * 100_000 + (version % 100) * 100;

function isExported(fn: LlvmFunction): boolean {
  return fn.readBody !== null && fn.isExternal && !fn.isKernel && !fn.name.startsWith(KERNEL_TWIN);
}

function reachedInputs(kernel: FunctionState): number[] {
  const reached = new Set([kernel]);
  for (const state of reached) for (const callee of state.callees) reached.add(callee);
  return [...new Set([...reached].flatMap((state) => [...state.inputs]))];
}

export function llvmToSpirv(llvm: LlvmModule, options: TranslationOptions = {}): SpirvModule {
  return new ModuleTranslator(llvm, options).translate();
}
