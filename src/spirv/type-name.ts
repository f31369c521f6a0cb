import { Dim, StorageClass } from './enums.ts';
import { enumName, opName } from './grammar.ts';
import type { SpirvInstruction } from './module.ts';
import { Op } from './op.ts';
import { decodeString } from './strings.ts';

export interface TypeContext {
  /** Kernels' types are spelled as in OpenCL C, and shaders' as in GLSL. */
  readonly isOpenCL: boolean;
  definition(id: number): SpirvInstruction | undefined;
  nameOf(id: number): string | undefined;
}

/** Types can refer to themselves, and share parts; this bounds the work on one name. */
const MAX_PARTS = 64;

const INTEGERS: Record<number, string> = { 8: 'char', 16: 'short', 32: 'int', 64: 'long' };
const FLOATS: Record<number, string> = { 16: 'half', 32: 'float', 64: 'double' };
const GLSL_PREFIXES: Record<string, string> = { float: '', double: 'd', int: 'i', uint: 'u', bool: 'b' };

export const ADDRESS_SPACES: Readonly<Record<number, string>> = {
  [StorageClass.Function]: 'private',
  [StorageClass.CrossWorkgroup]: 'global',
  [StorageClass.UniformConstant]: 'constant',
  [StorageClass.Workgroup]: 'local',
  [StorageClass.Generic]: 'generic',
};

/** The length of an OpTypeArray; for a specialization constant, its default. */
export function arrayLength({ operands }: SpirvInstruction, context: TypeContext): number | undefined {
  const length = context.definition(operands[1]);
  return length?.opcode === Op.Constant || length?.opcode === Op.SpecConstant ? length.operands[0] : undefined;
}

/** A type as its source language spells it. OpenCL's SPIR-V has no signs, so all its integers read as unsigned. */
export function typeName(id: number, context: TypeContext): string {
  let parts = 0;
  const spell = (part: number): string => {
    const type = context.definition(part);
    return type && parts++ < MAX_PARTS ? spellType(type, spell, context) : '...';
  };
  return spell(id);
}

function spellType(type: SpirvInstruction, spell: (id: number) => string, context: TypeContext): string {
  const { opcode, operands } = type;
  const [first, second] = operands;
  switch (opcode) {
    case Op.TypeInt:
    case Op.TypeFloat:
      return spellScalar(type, context.isOpenCL);
    case Op.TypeVector:
      return context.isOpenCL ? `${spell(first)}${second}` : `${glslPrefix(spell(first))}vec${second}`;
    case Op.TypeMatrix:
      return spell(first).replace(/vec(\d+)$/, (_, rows) => `mat${second}${Number(rows) === second ? '' : `x${rows}`}`);
    case Op.TypeArray:
    case Op.TypeRuntimeArray:
      // The outer dimension is written first.
      return spell(first).replace(/(\[\d*\])*$/, (inner) => `[${arrayLength(type, context) ?? ''}]${inner}`);
    case Op.TypeStruct:
      return context.nameOf(type.id) ?? `struct { ${operands.map((member) => `${spell(member)}; `).join('')}}`;
    case Op.TypeOpaque:
      return decodeString(operands);
    case Op.TypePointer:
      return `${ADDRESS_SPACES[first] ?? enumName('StorageClass', first)} ${spell(second)}*`;
    case Op.TypeFunction:
      return `${spell(first)}(${operands.slice(1).map(spell).join(', ')})`;
    case Op.TypeImage:
      return spellImage(operands, spell(first), context.isOpenCL);
    case Op.TypeSampledImage:
      return spell(first).replace('texture', 'sampler');
    default:
      return `${opName(opcode).replace('OpType', '').toLowerCase()}${opcode > Op.TypeBool && context.isOpenCL ? '_t' : ''}`;
  }
}

function spellScalar({ opcode, operands: [width, isSigned] }: SpirvInstruction, isOpenCL: boolean): string {
  const [sign, base, names] = opcode === Op.TypeInt ? [isSigned ? '' : 'u', 'int', INTEGERS] : ['', 'float', FLOATS];
  const hasName = isOpenCL || width === 32 || names[width] === 'double';
  return sign + ((hasName && names[width]) || `${base}${width}_t`);
}

/** Such as `u` for `uint` and `i64` for `int64_t`. */
function glslPrefix(scalar: string): string {
  return GLSL_PREFIXES[scalar] ?? scalar.replace(/^(.)\D*(\d+)_t$/, '$1$2');
}

function spellImage([, dim, depth, arrayed, samples, sampled]: number[], scalar: string, isOpenCL: boolean): string {
  const shape = dim === Dim.Rect ? '2DRect' : enumName('Dim', dim);
  if (isOpenCL) {
    const base = dim === Dim.Buffer ? '1d_buffer' : shape.toLowerCase();
    return `image${base}${arrayed ? '_array' : ''}${samples ? '_msaa' : ''}${depth === 1 ? '_depth' : ''}_t`;
  }
  const suffix = `${samples ? 'MS' : ''}${arrayed ? 'Array' : ''}${depth === 1 ? 'Shadow' : ''}`;
  return `${glslPrefix(scalar)}${sampled === 2 ? 'image' : 'texture'}${shape}${suffix}`;
}
