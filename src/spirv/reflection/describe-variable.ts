import { Decoration, ImageFormat, StorageClass } from '../enums.ts';
import { enumName } from '../grammar.ts';
import { invalidSpirv, type SpirvInstruction } from '../module.ts';
import { Op } from '../op.ts';
import { arrayLength, typeName } from '../type-name.ts';
import type { Decorations, ReflectionIndex } from './reflection-index.ts';
import type { Access, InterfaceField, InterfaceVariable } from './types.ts';

const NUMBERS = {
  location: Decoration.Location,
  component: Decoration.Component,
  index: Decoration.Index,
  binding: Decoration.Binding,
  descriptorSet: Decoration.DescriptorSet,
  offset: Decoration.Offset,
  arrayStride: Decoration.ArrayStride,
  matrixStride: Decoration.MatrixStride,
};

const FLAGS = {
  rowMajor: Decoration.RowMajor,
  centroid: Decoration.Centroid,
  sample: Decoration.Sample,
  patch: Decoration.Patch,
  invariant: Decoration.Invariant,
  coherent: Decoration.Coherent,
  volatile: Decoration.Volatile,
  restrict: Decoration.Restrict,
};

/** The qualifiers of a block that hold for each of its members. */
const INHERITED: readonly number[] = [
  Decoration.Flat,
  Decoration.NoPerspective,
  Decoration.Centroid,
  Decoration.Sample,
  Decoration.Patch,
  Decoration.Invariant,
  Decoration.NonReadable,
  Decoration.NonWritable,
];

export const KINDS: Readonly<Record<number, InterfaceVariable['kind']>> = {
  [StorageClass.Input]: 'input',
  [StorageClass.Output]: 'output',
  [StorageClass.UniformConstant]: 'uniform',
  [StorageClass.Uniform]: 'uniformBlock',
  [StorageClass.StorageBuffer]: 'storageBlock',
  [StorageClass.AtomicCounter]: 'atomicCounter',
  [StorageClass.PushConstant]: 'pushConstants',
};

/** Bounds on one variable, whose types may be damaged into a cycle or repeat each other exponentially. */
const [MAX_DEPTH, MAX_FIELDS] = [255, 100_000];

interface Walk {
  readonly index: ReflectionIndex;
  readonly kind: InterfaceVariable['kind'];
  readonly isInterpolated: boolean;
  fields: number;
}

export function describeVariable(variable: SpirvInstruction, stage: string, index: ReflectionIndex): InterfaceVariable {
  const type = index.valueTypeOf(variable);
  const isBuffer = index.decorationsOf(elementOf(type, index).id).has(Decoration.BufferBlock);
  const kind = isBuffer ? 'storageBlock' : KINDS[variable.operands[0]];
  const isInterpolated =
    (kind === 'input' && !['vertex', 'compute', 'kernel'].includes(stage)) ||
    (kind === 'output' && stage !== 'fragment');
  const walk: Walk = { index, kind, isInterpolated, fields: 0 };
  const field = describeField(index.nameOf(variable.id), type, index.decorationsOf(variable.id), walk, 0);
  if (kind === 'atomicCounter') field.type = field.type.replace(/^uint/, 'atomic_uint');
  // GLSL puts a block's memory qualifiers on each member.
  const [first, ...others] = field.members ?? [];
  if (first?.access && others.every(({ access }) => access === first.access)) field.access = first.access;
  return { kind, ...field };
}

/** The type inside any arrays. */
export function elementOf(type: number, index: ReflectionIndex): SpirvInstruction {
  let element = index.definition(type);
  for (let depth = 0; element?.opcode === Op.TypeArray || element?.opcode === Op.TypeRuntimeArray; depth++) {
    element = depth < MAX_DEPTH ? index.definition(element.operands[0]) : undefined;
  }
  if (!element) throw invalidSpirv(index.module.file, `%${type} is not a known type`);
  return element;
}

function describeField(
  name: string | undefined,
  type: number,
  decorations: Decorations,
  walk: Walk,
  depth: number,
): InterfaceField {
  const { index } = walk;
  if (depth > MAX_DEPTH || ++walk.fields > MAX_FIELDS)
    throw invalidSpirv(index.module.file, `type %${type} is too large`);
  const field: InterfaceField = { ...(name && { name }), type: typeName(type, index) };
  const all = new Map([...index.decorationsOf(type), ...decorations]);
  if (all.has(Decoration.BuiltIn)) field.builtIn = enumName('BuiltIn', all.get(Decoration.BuiltIn)!);
  for (const key of Object.keys(NUMBERS) as (keyof typeof NUMBERS)[])
    if (all.has(NUMBERS[key])) field[key] = all.get(NUMBERS[key]);
  for (const key of Object.keys(FLAGS) as (keyof typeof FLAGS)[]) if (all.has(FLAGS[key])) field[key] = true;

  const element = elementOf(type, index);
  const isStruct = element.opcode === Op.TypeStruct;
  if (all.has(Decoration.Flat)) field.interpolation = 'flat';
  else if (all.has(Decoration.NoPerspective)) field.interpolation = 'noperspective';
  else if (walk.isInterpolated && !field.builtIn && !isStruct) field.interpolation = 'smooth';

  const isImage = element.opcode === Op.TypeImage && element.operands[5] === 2;
  if (isImage && element.operands[6] !== ImageFormat.Unknown) field.imageFormat = formatQualifier(element.operands[6]);
  if (isImage || walk.kind === 'storageBlock') field.access = accessOf(all);
  if (isStruct) field.members = describeMembers(element, field.location, decorations, walk, depth);
  return field;
}

function describeMembers(
  struct: SpirvInstruction,
  firstLocation: number | undefined,
  outer: Decorations,
  walk: Walk,
  depth: number,
): InterfaceField[] {
  const { index, kind } = walk;
  const inherited = [...outer].filter(([decoration]) => INHERITED.includes(decoration));
  let location = firstLocation;
  return struct.operands.map((type, i) => {
    const decorations = new Map([...inherited, ...index.decorationsOf(struct.id, i)]);
    // Under a variable with a Location, a member without one follows the member before it.
    location = decorations.get(Decoration.Location) ?? (firstLocation === undefined ? undefined : location);
    if (location !== undefined) decorations.set(Decoration.Location, location);
    const member = describeField(index.nameOf(struct.id, i), type, decorations, walk, depth + 1);
    if (location !== undefined) location += countLocations(type, kind === 'uniform', index);
    return member;
  });
}

/** A uniform takes a location for each value; an input or output takes one for each 16 bytes of a vector. */
function countLocations(id: number, isUniform: boolean, index: ReflectionIndex): number {
  const type = index.definition(id)!;
  const [part, count] = type.operands;
  const vectorLocations = (vector: SpirvInstruction | undefined): number =>
    vector && vector.operands[1] > 2 && index.definition(vector.operands[0])?.operands[0] === 64 ? 2 : 1;
  switch (type.opcode) {
    case Op.TypeArray:
      return (arrayLength(type, index) ?? 1) * countLocations(part, isUniform, index);
    case Op.TypeStruct:
      return type.operands.reduce((sum, member) => sum + countLocations(member, isUniform, index), 0);
    case Op.TypeMatrix:
      return isUniform ? 1 : count * vectorLocations(index.definition(part));
    case Op.TypeVector:
      return isUniform ? 1 : vectorLocations(type);
    default:
      return 1;
  }
}

function accessOf(decorations: Decorations): Access {
  if (decorations.has(Decoration.NonWritable)) return decorations.has(Decoration.NonReadable) ? 'none' : 'readOnly';
  return decorations.has(Decoration.NonReadable) ? 'writeOnly' : 'readWrite';
}

/** GLSL's spelling: "Rg8Snorm" is `rg8_snorm`, and "R11fG11fB10f" is `r11f_g11f_b10f`. */
function formatQualifier(format: number): string {
  return enumName('ImageFormat', format)
    .replace(/(?<=.)([A-Z]|a2)/g, '_$1')
    .toLowerCase();
}
