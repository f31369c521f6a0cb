/** SPIR-V's types with their OpenCL C layout. A value of any type is held as its scalars, in order. */

import type { ImageType } from '../../kernel/image.ts';
import type { Instr } from '../../nir/instr.ts';
import { Decoration } from '../../spirv/enums.ts';
import { opName } from '../../spirv/grammar.ts';
import type { SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { alignUp } from '../../support/align-up.ts';
import type { CompileError } from '../../support/errors.ts';
import { readImageType } from './image-types.ts';
import { featureOfOpcode } from './refusals.ts';

export interface SpirvType {
  readonly kind:
    | 'void'
    | 'bool'
    | 'int'
    | 'float'
    | 'pointer'
    | 'event'
    | 'image'
    | 'sampler'
    | 'vector'
    | 'array'
    | 'struct'
    | 'opaque';
  /** Of a scalar, or of a vector's component. A `bool` has 1, and takes a byte in memory. */
  readonly bitSize: number;
  /** The components of a vector, the elements of an array; 1 for a scalar. */
  readonly length: number;
  /** A vector's component, an array's element, or what a pointer points to. */
  readonly element: SpirvType;
  readonly fields: readonly Field[];
  readonly storageClass: number;
  /** In bytes, with tail padding. */
  readonly size: number;
  readonly align: number;
  readonly scalarCount: number;
  readonly image: ImageType | null;
  /** The missing feature that a value of this type would need. */
  readonly feature: string | null;
}

export interface Field {
  readonly type: SpirvType;
  readonly offset: number;
  /** How many of the struct's scalars come before it. */
  readonly firstScalar: number;
}

export interface Operand {
  readonly type: SpirvType;
  readonly values: Instr[];
}

interface Declarations {
  definition(id: number): SpirvInstruction;
  decoration(id: number, kind: number): number[] | undefined;
  integer(id: number): number | undefined;
  invalid(reason: string): CompileError;
}

/** The specification's universal limit, which also bounds every recursion over a type. */
const MAX_NESTING = 255;
const MAX_TYPE_BYTES = 2 ** 48;

export const isScalar = ({ kind, scalarCount }: SpirvType): boolean =>
  scalarCount === 1 && kind !== 'array' && kind !== 'struct';

export const componentOf = (type: SpirvType): SpirvType => (type.kind === 'vector' ? type.element : type);

class Type implements SpirvType {
  kind: SpirvType['kind'];
  bitSize = 0;
  length = 1;
  fields: Field[] = [];
  storageClass = -1;
  size = 0;
  align = 1;
  scalarCount = 0;
  image: ImageType | null = null;
  feature: string | null = null;
  depth = 0;
  /** A pointer's is found late, as a struct may point to itself. */
  findElement: () => SpirvType = () => this;

  constructor(kind: SpirvType['kind'], bitSize = 0) {
    this.kind = kind;
    if (bitSize === 0) return;
    this.bitSize = bitSize;
    this.size = this.align = Math.ceil(bitSize / 8);
    this.scalarCount = 1;
  }

  get element(): SpirvType {
    return this.findElement();
  }
}

export const VOID: SpirvType = new Type('void');

function refused(feature: string): Type {
  return Object.assign(new Type('opaque'), { feature });
}

export class TypeTable {
  private readonly declarations: Declarations;
  private readonly types = new Map<number, Type>();

  constructor(declarations: Declarations) {
    this.declarations = declarations;
  }

  get(id: number): SpirvType {
    return this.find(id, 0);
  }

  private find(id: number, depth: number): Type {
    let type = this.types.get(id);
    if (type) return type;
    if (depth <= MAX_NESTING) type = this.build(this.declarations.definition(id), depth + 1);
    if (!type || type.depth > MAX_NESTING) throw this.declarations.invalid(`type %${id} is nested too deeply`);
    if (type.size > MAX_TYPE_BYTES) throw this.declarations.invalid(`type %${id} is too large`);
    this.types.set(id, type);
    return type;
  }

  private build(declaration: SpirvInstruction, depth: number): Type {
    const { opcode, id, operands } = declaration;
    switch (opcode) {
      case Op.TypeVoid:
        return new Type('void');
      case Op.TypeOpaque:
      case Op.TypeFunction:
        return new Type('opaque');
      case Op.TypeBool:
        return new Type('bool', 1);
      case Op.TypeEvent:
        return new Type('event', 64);
      case Op.TypeImage: {
        const image = readImageType(operands);
        return typeof image === 'string' ? refused(image) : Object.assign(new Type('image', 64), { image });
      }
      case Op.TypeSampler:
        return new Type('sampler', 64);
      case Op.TypeSampledImage:
        return struct([this.find(operands[0], depth), new Type('sampler', 64)], false);
      case Op.TypeInt:
        return [8, 16, 32, 64].includes(operands[0])
          ? new Type('int', operands[0])
          : refused(`${operands[0]}-bit integers`);
      case Op.TypeFloat:
        return [16, 32, 64].includes(operands[0])
          ? new Type('float', operands[0])
          : refused(`${operands[0]}-bit floats`);
      case Op.TypePointer:
        return Object.assign(new Type('pointer', 64), {
          storageClass: operands[0],
          findElement: () => this.get(operands[1]),
        });
      case Op.TypeVector:
        return this.vector(this.find(operands[0], depth), operands[1]);
      case Op.TypeArray:
        return this.array(this.find(operands[0], depth), this.declarations.integer(operands[1]));
      case Op.TypeStruct: {
        const members = operands.map((member) => this.find(member, depth));
        return struct(members, this.declarations.decoration(id, Decoration.CPacked) !== undefined);
      }
    }
    if (!opName(opcode).startsWith('OpType')) throw this.declarations.invalid(`%${id} is not a type`);
    return refused(featureOfOpcode(opcode));
  }

  private vector(component: Type, length: number): Type {
    if (component.feature) return component;
    if (!isScalar(component) || ![2, 3, 4, 8, 16].includes(length)) {
      throw this.declarations.invalid('a vector must have 2, 3, 4, 8 or 16 scalar components');
    }
    const size = component.size * 2 ** Math.ceil(Math.log2(length));
    const layout = { length, size, align: size, scalarCount: length, findElement: () => component };
    return Object.assign(new Type('vector', component.bitSize), layout);
  }

  private array(element: Type, length: number | undefined): Type {
    if (length === undefined) return refused('array lengths computed from specialization constants');
    return Object.assign(new Type('array'), {
      length,
      size: element.size * length,
      align: element.align,
      scalarCount: element.scalarCount * length,
      feature: element.feature,
      depth: element.depth + 1,
      findElement: () => element,
    });
  }
}

function struct(members: Type[], isPacked: boolean): Type {
  const type = new Type('struct');
  for (const member of members) {
    const align = isPacked ? 1 : member.align;
    const offset = alignUp(type.size, align);
    type.fields.push({ type: member, offset, firstScalar: type.scalarCount });
    type.size = offset + member.size;
    type.align = Math.max(type.align, align);
    type.scalarCount += member.scalarCount;
    type.feature ??= member.feature;
    type.depth = Math.max(type.depth, member.depth + 1);
  }
  type.size = alignUp(type.size, type.align);
  type.length = members.length;
  return type;
}

/** The member of a vector, array or struct at `index`. */
export function memberOf(type: SpirvType, index: number): Field | undefined {
  if (type.kind === 'struct') return type.fields[index];
  if ((type.kind !== 'vector' && type.kind !== 'array') || index >= type.length) return undefined;
  const { element } = type;
  return { type: element, offset: index * element.size, firstScalar: index * element.scalarCount };
}

/** Visits the scalars and vectors of a type, with their byte offsets. */
export function forEachLeaf(type: SpirvType, visit: (leaf: SpirvType, offset: number) => void, offset = 0): void {
  if (type.scalarCount === 0) return;
  if (type.kind !== 'array' && type.kind !== 'struct') {
    visit(type, offset);
    return;
  }
  for (let i = 0; i < type.length; i++) {
    const member = memberOf(type, i)!;
    forEachLeaf(member.type, visit, offset + member.offset);
  }
}

/** The size of each scalar of a value. */
export function bitSizesOf(type: SpirvType): number[] {
  const sizes: number[] = [];
  forEachLeaf(type, (leaf) => {
    for (let i = 0; i < leaf.length; i++) sizes.push(leaf.bitSize);
  });
  return sizes;
}
