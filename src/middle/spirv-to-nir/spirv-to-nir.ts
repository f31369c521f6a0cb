/**
 * SPIR-V's Kernel flavour to NIR. Only what a kernel reaches is translated, so a feature that we lack fails only the
 * kernels that use it. Calls stay calls, and memory is still reached through pointers; see ../memory.
 */

import type { KernelArg } from '../../kernel/kernel.ts';
import { SUBGROUP_SIZES } from '../../nir/execution-model.ts';
import { Shader, type ShaderInfo } from '../../nir/shader.ts';
import { findEntryPoints } from '../../spirv/entry-points.ts';
import { ExecutionMode } from '../../spirv/enums.ts';
import { moduleError, type SpirvModule } from '../../spirv/module.ts';
import { badInput, type SourcePosition, unsupported } from '../../support/errors.ts';
import { checkLimit } from '../../support/limits.ts';
import { indexOf, type ModuleIndex } from './module-index.ts';
import { ModuleTranslator } from './module-translator.ts';
import { gatherProgramVariables, isInitializer } from './program-variables.ts';

export interface TranslatedKernel {
  shader: Shader;
  args: KernelArg[];
  /** The kernel's own place in the source. */
  position: SourcePosition;
}

export function kernelNames(module: SpirvModule): string[] {
  const kernels = findEntryPoints(module).filter(
    ({ stage, functionId }) => stage === 'kernel' && !isInitializer(indexOf(module), functionId),
  );
  return kernels.map(({ name }) => name);
}

/** The functions that other modules may call, in the module's order. */
export function exportedFunctions(module: SpirvModule): string[] {
  return [...indexOf(module).exports.keys()];
}

function readSizes(index: ModuleIndex, id: number, info: ShaderInfo, position: SourcePosition): void {
  const byId = index.executionMode(id, ExecutionMode.LocalSizeId)?.map((each) => index.integer(each) ?? 0);
  const size = index.executionMode(id, ExecutionMode.LocalSize) ?? byId;
  if (size) {
    const [x, y, z] = size;
    if (!(x * y * z > 0)) throw badInput('a required work-group size must be a positive constant', position);
    checkLimit('groupSize', x * y * z, position);
    info.workgroupSize = [x, y, z];
  }
  const [width = 0] = index.executionMode(id, ExecutionMode.SubgroupSize) ?? [];
  if (width && !SUBGROUP_SIZES.includes(width))
    throw unsupported(`a sub-group size of ${width}; choose 8, 16 or 32`, position);
  info.subgroupSize = width;
}

/** OpenCL C 2.0 and later do, unless the kernel was compiled with `-cl-uniform-work-group-size`. */
function languageAllowsRaggedGroups(index: ModuleIndex, kernel: string): boolean {
  return index.languageVersion >= 200_000 && index.note('uniform_work_group_size', kernel) === undefined;
}

export function spirvToNir(
  module: SpirvModule,
  entry: string,
  abi?: Pick<ShaderInfo, 'allowsRaggedGroups' | 'hasNarrowIds'>,
  { marksDeclarations = false }: { marksDeclarations?: boolean } = {},
): TranslatedKernel {
  const [{ functionId }] = findEntryPoints(module, entry, 'kernel');
  const index = indexOf(module);
  const shader = new Shader(entry);
  const position = index.functions.get(functionId)?.position ?? index.wholeFile;
  readSizes(index, functionId, shader.info, position);
  shader.info.allowsRaggedGroups = !!abi?.allowsRaggedGroups && languageAllowsRaggedGroups(index, entry);
  shader.info.hasNarrowIds = !!abi?.hasNarrowIds;
  const translator = new ModuleTranslator(index, shader);
  translator.contracts = !index.executionMode(functionId, ExecutionMode.ContractionOff);
  translator.marksDeclarations = marksDeclarations;
  const args = translator.translateKernel(entry, functionId);
  shader.programVariables = gatherProgramVariables(translator, functionId);
  return { shader, args, position };
}

const translators = new WeakMap<Shader, Map<SpirvModule, ModuleTranslator>>();

/**
 * Adds exported functions to a shader under their own names, with all that they call and read. Nothing is added twice.
 * With `keepImports`, a call to a function that the module lacks is left for the caller to link, and is not an error.
 */
export function translateFunctions(
  module: SpirvModule,
  names: Iterable<string>,
  shader: Shader,
  { keepImports = false }: { keepImports?: boolean } = {},
): void {
  const ofShader = translators.get(shader) ?? new Map<SpirvModule, ModuleTranslator>();
  const translator = ofShader.get(module) ?? new ModuleTranslator(indexOf(module), shader);
  translators.set(shader, ofShader.set(module, translator));
  translator.keepsImports = keepImports;
  for (const name of names) {
    const id = translator.index.exports.get(name);
    if (id === undefined) throw moduleError(module.file, `the module exports no function named '${name}'`);
    translator.require(id);
  }
  translator.finish();
}
