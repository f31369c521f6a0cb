/** A kernel's entry point, execution modes and argument descriptions. */

import type { ValueLayout } from '../../kernel/kernel.ts';
import { Capability, ExecutionMode, ExecutionModel, FunctionControl } from '../../spirv/enums.ts';
import { instruction, type SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { encodeString } from '../../spirv/strings.ts';
import type { LlvmFunction } from '../llvm/ir.ts';
import type { Metadata } from '../llvm/metadata.ts';
import { VOID } from '../llvm/types.ts';
import type { ModuleBuilder } from './module-builder.ts';

const SIZE_MODES: Record<string, number> = {
  reqd_work_group_size: ExecutionMode.LocalSize,
  work_group_size_hint: ExecutionMode.LocalSizeHint,
  intel_reqd_sub_group_size: ExecutionMode.SubgroupSize,
};

/** Argument types that belong to a feature we lack. */
const MISSING_FEATURES: Record<string, string> = {
  'spirv.Pipe': 'pipes',
  'spirv.Queue': 'device-side enqueue',
};

export function missingArgumentFeature(kernel: LlvmFunction): string | undefined {
  return kernel.parameters.map(({ type }) => MISSING_FEATURES[type.key.split('(')[0]]).find(Boolean);
}

export interface EntryPoint {
  readonly kernel: LlvmFunction;
  readonly id: number;
  /** The built-in variables that it reaches. */
  readonly inputs: number[];
  readonly layouts: ValueLayout[] | undefined;
  readonly allowsContraction: boolean;
  readonly hasUniformGroups: boolean;
}

export function declareEntryPoint(module: ModuleBuilder, metadata: Metadata, entry: EntryPoint): void {
  const { kernel, id } = entry;
  const itemsOf = (kind: string) => metadata.items(kernel.attachments.get(kind));
  const addMode = (...operands: number[]) => module.add('executionModes', Op.ExecutionMode, 0, 0, [id, ...operands]);

  module.add('entryPoints', Op.EntryPoint, 0, 0, [
    ExecutionModel.Kernel,
    id,
    ...encodeString(kernel.name),
    ...entry.inputs,
  ]);
  if (!entry.allowsContraction) addMode(ExecutionMode.ContractionOff);
  for (const [kind, mode] of Object.entries(SIZE_MODES)) {
    if (!kernel.attachments.has(kind)) continue;
    if (mode === ExecutionMode.SubgroupSize) module.require(Capability.SubgroupDispatch);
    addMode(mode, ...itemsOf(kind).map((size) => Number(size) >>> 0));
  }
  // The first two are the convention of Khronos's LLVM translator.
  for (const kind of ['kernel_arg_type', 'kernel_arg_type_qual']) {
    // Clang names a struct without a tag by the absolute path of its file.
    const items = itemsOf(kind).map((item) => `${item.replace(/ at .*:\d+:\d+\)/s, ')')},`);
    module.string(`${kind}.${kernel.name}.${items.join('')}`);
  }
  if (entry.hasUniformGroups) module.string(`uniform_work_group_size.${kernel.name}.`);
  if (entry.layouts) module.string(`kernel_arg_layout.${kernel.name}.${JSON.stringify(entry.layouts)}`);
}

/** An entry point that runs `body` once, before any kernel. */
export function declareModuleInitializer(module: ModuleBuilder, name: string, body: SpirvInstruction[]): void {
  const id = module.newId();
  const type = module.declare(Op.TypeFunction, 0, [module.type(VOID)]);
  module.append('functions', [
    instruction(Op.Function, module.type(VOID), id, [FunctionControl.None, type]),
    instruction(Op.Label, 0, module.newId()),
    ...body,
    instruction(Op.Return, 0, 0),
    instruction(Op.FunctionEnd, 0, 0),
  ]);
  module.add('entryPoints', Op.EntryPoint, 0, 0, [ExecutionModel.Kernel, id, ...encodeString(name)]);
  module.add('executionModes', Op.ExecutionMode, 0, 0, [id, ExecutionMode.Initializer]);
}
