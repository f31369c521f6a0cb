import type { KernelArg } from '../../kernel/kernel.ts';
import type { Variable } from '../../nir/instr.ts';
import { NirFunction, type Param, type Shader } from '../../nir/shader.ts';
import { FunctionParameterAttribute } from '../../spirv/enums.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { FunctionContext, type ModuleContext } from './function-context.ts';
import { paramsOf } from './instructions/calls.ts';
import { pointerOf } from './instructions/pointers.ts';
import { declaredAlignment, privateCopy } from './instructions/variables.ts';
import { loadKernelArgs } from './kernel-args.ts';
import type { ModuleIndex, SpirvFunction } from './module-index.ts';
import { translateBody } from './translate-body.ts';
import { translateInstruction } from './translate-instruction.ts';

/** Translates the functions of one module into a shader, each when it is first needed. */
export class ModuleTranslator implements ModuleContext {
  readonly index: ModuleIndex;
  readonly shader: Shader;
  readonly variables: Map<number | string, Variable> = new Map();
  readonly translate: ModuleContext['translate'] = translateInstruction;
  contracts = false;
  keepsImports = false;
  marksDeclarations = false;
  private readonly names = new Map<number, string>();
  private readonly tasks: (() => void)[] = [];

  constructor(index: ModuleIndex, shader: Shader) {
    index.checkAddressing();
    this.index = index;
    this.shader = shader;
  }

  require(id: number): string {
    let name = this.names.get(id);
    if (name) return name;
    name = this.index.nameOf(id) || `function${id}`;
    const isExported = this.index.exports.get(name) === id;
    // Another module's function of this name is the same function only if both are there to be linked.
    if (this.shader.functions.has(name) && !(isExported && this.keepsImports)) name = this.unusedName(name);
    this.names.set(id, name);
    if (this.shader.functions.has(name)) return name;
    const fn = this.shader.addFunction(new NirFunction(name));
    this.defer(() => this.translateFunction(fn, id));
    return name;
  }

  defer(task: () => void): void {
    this.tasks.push(task);
  }

  /** Translates all that has been required so far, and all that it calls. */
  finish(): void {
    for (const task of this.tasks) task();
    this.tasks.length = 0;
  }

  translateKernel(name: string, id: number): KernelArg[] {
    const func = this.index.functions.get(id);
    if (!func?.start) throw this.index.invalid(`the kernel '${name}' has no body`);
    this.shader.entry = this.shader.addFunction(new NirFunction(name));
    const context = new FunctionContext(this, this.shader.entry, id);
    const args = loadKernelArgs(context, name, func.parameters);
    translateBody(context, func);
    this.finish();
    return args;
  }

  private unusedName(stem: string): string {
    let suffix = 1;
    while (this.shader.functions.has(`${stem}.${suffix}`)) suffix++;
    return `${stem}.${suffix}`;
  }

  private translateFunction(fn: NirFunction, id: number): void {
    const func: SpirvFunction = this.index.functions.get(id)!;
    const context = new FunctionContext(this, fn, id);
    const type = context.valueType(func.header.type);
    if (type.kind !== 'void') context.result = { address: loadParam(context, { bitSize: 64, components: 1 })[0], type };
    for (const parameter of func.parameters) defineParameter(context, parameter);
    translateBody(context, func);
  }
}

function loadParam({ b }: FunctionContext, param: Param) {
  const paramIdx = b.fn.params.push(param) - 1;
  return b.channels(b.intrinsic('load_param', [], { paramIdx }, param.bitSize, param.components));
}

function defineParameter(context: FunctionContext, parameter: SpirvInstruction): void {
  const { id } = parameter;
  context.current = parameter;
  const type = context.valueType(parameter.type);
  context.define(
    id,
    type,
    paramsOf(type).flatMap((param) => loadParam(context, param)),
  );
  if (!context.index.hasParameterAttribute(id, FunctionParameterAttribute.ByVal)) return;
  const { address, pointee, mode } = pointerOf(context, id);
  const name = context.index.nameOf(id) || 'by_value';
  const layout = { name, sizeBytes: pointee.size, alignBytes: declaredAlignment(context, id, pointee) };
  context.define(id, type, [privateCopy(context, layout, address, mode)]);
}
