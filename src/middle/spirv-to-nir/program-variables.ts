/**
 * The variables that keep their values from launch to launch. The kernels of a module share them, so each kernel that
 * uses one gets them all, in one order.
 */

import type { Variable } from '../../nir/instr.ts';
import { NirFunction } from '../../nir/shader.ts';
import { findEntryPoints } from '../../spirv/entry-points.ts';
import { ExecutionMode, StorageClass } from '../../spirv/enums.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { FunctionContext } from './function-context.ts';
import { isWritable, splitAddress, writeScalar } from './instructions/variables.ts';
import type { ModuleIndex } from './module-index.ts';
import type { ModuleTranslator } from './module-translator.ts';
import type { SpirvType } from './types.ts';

const STORAGE_CLASSES: number[] = [StorageClass.CrossWorkgroup, StorageClass.UniformConstant];
const INERT: number[] = [Op.Label, Op.Line, Op.NoLine, Op.Return];

export const isInitializer = (index: ModuleIndex, functionId: number): boolean =>
  index.executionMode(functionId, ExecutionMode.Initializer) !== undefined;

function holdsPointers(type: SpirvType): boolean {
  if (type.kind === 'array') return holdsPointers(type.element);
  return type.kind === 'pointer' || type.fields.some((field) => holdsPointers(field.type));
}

/** A constant may point to a writable variable, and then has to lie beside it. */
function rootsOf(index: ModuleIndex): SpirvInstruction[] {
  return index.module.instructions.filter(
    (each) =>
      each.opcode === Op.Variable &&
      STORAGE_CLASSES.includes(each.operands[0]) &&
      !index.isImported(each.id) &&
      (isWritable(index, each) || holdsPointers(index.types.get(each.type).element)),
  );
}

/** Does at compile time what a module initializer does before the first launch. */
function runInitializer(context: FunctionContext, functionId: number): void {
  const { index } = context;
  const { start, end } = index.functions.get(functionId) ?? { start: 0, end: 0 };
  for (const { opcode, operands } of index.module.instructions.slice(start, end)) {
    if (INERT.includes(opcode)) continue;
    const isConstantStore = opcode === Op.Store && operands.slice(0, 2).every((id) => index.isGlobal(id));
    const [base, offset] = isConstantStore ? splitAddress(context.scalar(operands[0], 'pointer')) : [];
    const variable = base?.attrs.variable;
    if (!variable?.initializer) throw context.unsupported('a module initializer that does more than store constants');
    writeScalar(context, variable, offset!, context.components(operands[1], undefined, 1)[0]);
  }
}

/** Call it once the kernel `kernelId` is translated. */
export function gatherProgramVariables(translator: ModuleTranslator, kernelId: number): Variable[] {
  const { index, shader } = translator;
  if (!shader.variables.some(({ mode }) => mode === 'mem_global')) return [];
  // Addresses are instructions, and need a function to stand in.
  const context = new FunctionContext(translator, new NirFunction('initializers'), kernelId);
  const variables = new Set(rootsOf(index).map(({ id }) => context.scalar(id, 'pointer').attrs.variable!));
  translator.finish();
  for (const { functionId } of findEntryPoints(index.module)) {
    if (isInitializer(index, functionId)) runInitializer(context, functionId);
  }
  translator.finish();
  for (const { pointers = [] } of variables) for (const { variable } of pointers) variables.add(variable);
  // By name, so that a checked build, which meets them in another order, lays them out alike.
  return [...variables].sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
}
