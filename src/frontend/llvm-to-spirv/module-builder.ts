import { AddressingModel, Capability, Decoration, MemoryModel, StorageClass } from '../../spirv/enums.ts';
import { instruction, type SpirvInstruction, type SpirvModule, spirvVersion } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { encodeString } from '../../spirv/strings.ts';
import { unsupported } from '../../support/errors.ts';
import {
  ADDRESS_SPACE,
  type AddressBits,
  EVENT,
  I8,
  I32,
  type IntType,
  intType,
  SAMPLER,
  type Type,
  VOID,
} from '../llvm/types.ts';
import { imageCapabilities, imageOperands } from './image-types.ts';

/** Indexed by LLVM's address space. */
const STORAGE_CLASSES = [
  StorageClass.Function,
  StorageClass.CrossWorkgroup,
  StorageClass.UniformConstant,
  StorageClass.Workgroup,
  StorageClass.Generic,
];

const TYPE_CAPABILITIES: Record<string, number> = {
  i8: Capability.Int8,
  i16: Capability.Int16,
  i64: Capability.Int64,
  f16: Capability.Float16,
  f64: Capability.Float64,
};

/** In the order that the specification lays a module out. */
const SECTIONS = [
  'entryPoints',
  'executionModes',
  'strings',
  'names',
  'decorations',
  'declarations',
  'imports',
  'functions',
] as const;

export function storageClassOf(addressSpace: number): number {
  if (addressSpace >= STORAGE_CLASSES.length) throw unsupported(`address space ${addressSpace}`);
  return STORAGE_CLASSES[addressSpace];
}

/** Collects the sections of a SPIR-V module, and makes each type and constant once. */
export class ModuleBuilder {
  /** The id of the OpenCL.std instruction set. */
  readonly openclStd = 1;
  /** The type of each id, indexed by id. */
  readonly typeOfId: number[] = [0, 0];
  /** The values of the scalar constants. */
  readonly constantBits: Map<number, bigint> = new Map();
  /** `size_t`. A module for a 32-bit device must not need 64-bit integers for its addresses. */
  readonly sizeType: IntType;

  private version = spirvVersion(1, 1);
  private readonly capabilities = new Set<number>([Capability.Addresses, Capability.Linkage, Capability.Kernel]);
  private readonly extensions = new Set<string>();
  private readonly sections = new Map(SECTIONS.map((name): [string, SpirvInstruction[]] => [name, []]));
  private readonly ids = new Map<string, number>();

  constructor(addressBits: AddressBits) {
    this.sizeType = intType(addressBits);
  }

  newId(typeId = 0): number {
    return this.typeOfId.push(typeId) - 1;
  }

  add(section: (typeof SECTIONS)[number], opcode: number, typeId: number, id: number, operands: number[]): void {
    this.sections.get(section)!.push(instruction(opcode, typeId, id, operands));
  }

  append(section: (typeof SECTIONS)[number], instructions: SpirvInstruction[]): void {
    const target = this.sections.get(section)!;
    for (const each of instructions) target.push(each);
  }

  require(capability: number): void {
    this.capabilities.add(capability);
  }

  requireExtension(extension: string): void {
    this.extensions.add(extension);
  }

  requireVersion(major: number, minor: number): void {
    this.version = Math.max(this.version, spirvVersion(major, minor));
  }

  decorate(id: number, decoration: number, operands: number[] = []): void {
    this.add('decorations', Op.Decorate, 0, 0, [id, decoration, ...operands]);
  }

  link(id: number, name: string, linkageType: number): void {
    this.decorate(id, Decoration.LinkageAttributes, [...encodeString(name), linkageType]);
  }

  name(id: number, name: string): void {
    this.add('names', Op.Name, 0, 0, [id, ...encodeString(name)]);
  }

  /** The id that `make` returned for this key, now or earlier. */
  once(key: string, make: () => number): number {
    let id = this.ids.get(key);
    if (id === undefined) {
      id = make();
      this.ids.set(key, id);
    }
    return id;
  }

  has(key: string): boolean {
    return this.ids.has(key);
  }

  string(text: string): number {
    return this.once(`"${text}`, () => {
      const id = this.newId();
      this.add('strings', Op.String, 0, id, encodeString(text));
      return id;
    });
  }

  /** A new type, constant or variable. */
  declareNew(opcode: number, typeId: number, operands: number[]): number {
    const id = this.newId(typeId);
    this.add('declarations', opcode, typeId, id, operands);
    return id;
  }

  declare(opcode: number, typeId: number, operands: number[]): number {
    return this.once(`${opcode} ${typeId} ${operands}`, () => this.declareNew(opcode, typeId, operands));
  }

  /** LLVM's pointers have no pointee. Wherever SPIR-V needs one and no access says which, it is a byte. */
  type(type: Type): number {
    return this.ids.get(type.key) ?? this.once(type.key, () => this.declareType(type));
  }

  pointerTo(addressSpace: number, pointee: Type): number {
    if (addressSpace === ADDRESS_SPACE.generic) this.require(Capability.GenericPointer);
    return this.declare(Op.TypePointer, 0, [storageClassOf(addressSpace), this.type(pointee)]);
  }

  private declareType(type: Type): number {
    if (type.key in TYPE_CAPABILITIES) this.require(TYPE_CAPABILITIES[type.key]);
    switch (type.kind) {
      case 'int':
        return type.bits === 1 ? this.declare(Op.TypeBool, 0, []) : this.declare(Op.TypeInt, 0, [type.bits, 0]);
      case 'float':
        return this.declare(Op.TypeFloat, 0, [type.bits]);
      case 'pointer':
        return this.pointerTo(type.addressSpace, I8);
      case 'vector':
        if (type.length >= 8) this.require(Capability.Vector16);
        return this.declare(Op.TypeVector, 0, [this.type(type.element), type.length]);
      case 'array':
        if (type.length >= 2 ** 32) throw unsupported(`an array of ${type.length} elements`);
        return this.declare(Op.TypeArray, 0, [this.type(type.element), this.constant(I32, BigInt(type.length))]);
      case 'struct': {
        const id = this.declareNew(
          Op.TypeStruct,
          0,
          type.fields.map((field) => this.type(field)),
        );
        if (type.packed) this.decorate(id, Decoration.CPacked);
        return id;
      }
      case 'opaque':
        return this.declareOpaque(type);
    }
  }

  private declareOpaque(type: Type): number {
    if (type.key === VOID.key) return this.declare(Op.TypeVoid, 0, []);
    if (type.key === EVENT.key) return this.declare(Op.TypeEvent, 0, []);
    if (type.key === SAMPLER.key) return this.declare(Op.TypeSampler, 0, []);
    const image = imageOperands(type);
    if (image) {
      for (const capability of imageCapabilities(image)) this.require(capability);
      return this.declare(Op.TypeImage, 0, [this.type(VOID), ...image]);
    }
    if (!type.key.startsWith('spirv.')) throw unsupported(`the type ${type.key}`);
    // A pipe, a queue or the like. It may be passed around; whatever uses it is refused.
    return this.pointerTo(ADDRESS_SPACE.global, I8);
  }

  /** A scalar constant of a legal type, or a vector with it in every lane. Negative values wrap. */
  constant(type: Type, value: bigint): number {
    return this.once(`${type.key} ${value}`, () => {
      const typeId = this.type(type);
      if (type.kind === 'vector') {
        return this.declare(Op.ConstantComposite, typeId, Array(type.length).fill(this.constant(type.element, value)));
      }
      if (!('bits' in type)) return this.declare(Op.ConstantNull, typeId, []);
      const bits = BigInt.asUintN(type.bits, value);
      const words = type.bits > 32 ? [Number(bits & 0xffff_ffffn), Number(bits >> 32n)] : [Number(bits)];
      const id =
        type.bits === 1
          ? this.declare(bits ? Op.ConstantTrue : Op.ConstantFalse, typeId, [])
          : this.declare(Op.Constant, typeId, words);
      this.constantBits.set(id, bits);
      return id;
    });
  }

  finish(): SpirvModule {
    const addressing = this.sizeType.bits === 32 ? AddressingModel.Physical32 : AddressingModel.Physical64;
    const header = [
      ...[...this.capabilities].map((capability) => instruction(Op.Capability, 0, 0, [capability])),
      ...[...this.extensions].map((extension) => instruction(Op.Extension, 0, 0, encodeString(extension))),
      instruction(Op.ExtInstImport, 0, this.openclStd, encodeString('OpenCL.std')),
      instruction(Op.MemoryModel, 0, 0, [addressing, MemoryModel.OpenCL]),
    ];
    const instructions = header.concat(...this.sections.values());
    return { version: this.version, generator: 0, bound: this.typeOfId.length, instructions };
  }
}
