import { badInput, CompileError } from '../support/errors.ts';
import { type EntryPoint, findEntryPoints } from './entry-points.ts';
import { ExecutionMode } from './enums.ts';
import { formatVersion, type SpirvInstruction, type SpirvModule } from './module.ts';
import { Op } from './op.ts';
import { readSpirv } from './read-spirv.ts';
import { describeArguments } from './reflection/describe-arguments.ts';
import { describeVariable, KINDS } from './reflection/describe-variable.ts';
import { ReflectionIndex } from './reflection/reflection-index.ts';
import type { InterfaceField, InterfaceVariable, ReflectedEntryPoint, Reflection } from './reflection/types.ts';

export type * from './reflection/types.ts';

const DEPTH_LAYOUTS = [
  [ExecutionMode.DepthGreater, 'greater'],
  [ExecutionMode.DepthLess, 'less'],
  [ExecutionMode.DepthUnchanged, 'unchanged'],
] as const;

/**
 * Describes the interface of each entry point, or of those named `entry` (of one `stage`, if given), and makes the
 * checks that OpenGL makes when it links a SPIR-V shader.
 */
export function reflect(spirv: Uint8Array, entry?: string, stage?: string): Reflection {
  if (!ArrayBuffer.isView(spirv)) throw badInput('reflect takes a SPIR-V binary as a Uint8Array');
  return reflectModule(readSpirv(spirv), entry, stage);
}

export function reflectModule(module: SpirvModule, entry?: string, stage?: string): Reflection {
  const index = new ReflectionIndex(module);
  const usedByAny = new Set(findEntryPoints(module).flatMap(({ functionId }) => [...index.usedBy(functionId)]));
  const entryPoints = findEntryPoints(module, entry, stage).map((each) => describeEntryPoint(each, index, usedByAny));
  const faults = entryPoints.flatMap(missingLocations);
  if (faults.length > 0)
    throw new CompileError(faults.map((message) => ({ file: module.file ?? '', line: 0, column: 0, message })));
  return { version: formatVersion(module.version), entryPoints };
}

function describeEntryPoint(entry: EntryPoint, index: ReflectionIndex, usedByAny: Set<number>): ReflectedEntryPoint {
  const { name, stage, functionId } = entry;
  const used = new Set([...entry.interfaceIds, ...index.usedBy(functionId)]);
  // A module does not say whose an unused uniform is, so it is listed for every shader.
  const belongs = ({ id, operands: [storage] }: SpirvInstruction): boolean => {
    if (KINDS[storage] === 'input' || KINDS[storage] === 'output') return used.has(id);
    return storage in KINDS && stage !== 'kernel' && (used.has(id) || !usedByAny.has(id));
  };
  const variables = index.globalVariables.filter(belongs).map((each) => describeVariable(each, stage, index));
  const outputs = variables.filter(({ kind }) => kind === 'output');

  const modes = executionModes(functionId, index);
  const depth = outputs.find(({ builtIn }) => builtIn === 'FragDepth');
  if (depth) depth.depthLayout = DEPTH_LAYOUTS.find(([mode]) => modes.has(mode))?.[1] ?? 'any';
  const localSize =
    modes.get(ExecutionMode.LocalSize) ??
    modes.get(ExecutionMode.LocalSizeId)?.map((id) => index.definition(id)?.operands[0] ?? 0);
  return {
    name,
    stage,
    ...(localSize && { localSize }),
    args: describeArguments(entry, index),
    inputs: variables.filter(({ kind }) => kind === 'input'),
    outputs,
    uniforms: variables.filter(({ kind }) => kind !== 'input' && kind !== 'output'),
  };
}

/** The operands of each of an entry point's modes. */
function executionModes(functionId: number, index: ReflectionIndex): Map<number, number[]> {
  const modes = [...index.all(Op.ExecutionMode), ...index.all(Op.ExecutionModeId)].map(({ operands }) => operands);
  return new Map(modes.filter(([target]) => target === functionId).map(([, mode, ...operands]) => [mode, operands]));
}

function missingLocations({ name, stage, inputs, outputs, uniforms }: ReflectedEntryPoint): string[] {
  const owner = `${stage} entry point "${name}"`;
  const label = (variable: InterfaceVariable): string =>
    variable.name ? `"${variable.name}"` : `of type ${variable.type}`;
  const isPlaced = (field: InterfaceField): boolean =>
    field.builtIn !== undefined || field.location !== undefined || field.members?.every(isPlaced) === true;
  // An application finds a sampler or an image by its binding alone.
  const isBound = ({ type, binding }: InterfaceVariable): boolean =>
    binding !== undefined && /sampler|image|texture/.test(type);
  const unplaced = [...inputs, ...outputs].filter((variable) => !isPlaced(variable));
  const unfindable = uniforms.filter(
    (each) => each.kind === 'uniform' && !each.name && each.location === undefined && !isBound(each),
  );
  return [
    ...unplaced.map((each) => `${owner}: ${each.kind} ${label(each)} is not built in, so it needs a Location`),
    ...unfindable.map((each) => `${owner}: a default-block uniform ${label(each)} has no name, so it needs a Location`),
  ];
}
