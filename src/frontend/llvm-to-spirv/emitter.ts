import { instruction, type SpirvInstruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { I32, type IntType, isComposite, memberCount, memberType, type PointerType, type Type } from '../llvm/types.ts';
import { isLegal, limbType, partsOf, single, type Val } from './legal-types.ts';
import type { ModuleBuilder } from './module-builder.ts';

/** Writes the body of one function. It joins the module only if all of it can be translated. */
export class Emitter {
  readonly module: ModuleBuilder;
  readonly code: SpirvInstruction[] = [];
  readonly decorations: SpirvInstruction[] = [];
  /** The built-in variables that the function reads, which its kernels must list. */
  readonly inputs: Set<number> = new Set();

  constructor(module: ModuleBuilder) {
    this.module = module;
  }

  /** An instruction without a result. */
  statement(opcode: number, operands: number[]): void {
    this.code.push(instruction(opcode, 0, 0, operands));
  }

  withTypeId(opcode: number, typeId: number, operands: number[]): number {
    const id = this.module.newId(typeId);
    this.code.push(instruction(opcode, typeId, id, operands));
    return id;
  }

  /** An instruction whose result has a legal type. */
  op(opcode: number, type: Type, ...operands: number[]): number {
    return this.withTypeId(opcode, this.module.type(type), operands);
  }

  /** The same, for callers that go on with a `Val`. */
  value(opcode: number, type: Type, ...operands: number[]): Val {
    return single(type, this.op(opcode, type, ...operands));
  }

  /** An instruction of OpenCL.std. */
  extended(opcode: number, type: Type, ...operands: number[]): Val {
    return this.value(Op.ExtInst, type, this.module.openclStd, opcode, ...operands);
  }

  decorate(id: number, decoration: number, ...operands: number[]): void {
    this.decorations.push(instruction(Op.Decorate, 0, 0, [id, decoration, ...operands]));
  }

  u32(value: number): number {
    return this.module.constant(I32, BigInt(value));
  }

  /** A constant of any type, with `value` in every lane or member. */
  constant(type: Type, value: bigint | number): Val {
    if (isLegal(type)) return single(type, this.module.constant(type, BigInt(value)));
    if (isComposite(type)) {
      const members = Array.from({ length: memberCount(type) }, (_, i) => this.constant(memberType(type, i), value));
      return { type, ids: members.flatMap((member) => member.ids) };
    }
    const limb = limbType(type as IntType);
    const bits = BigInt.asUintN((type as IntType).bits, BigInt(value));
    return { type, ids: partsOf(type).map((_, i) => this.module.constant(limb, bits >> BigInt(i * limb.bits))) };
  }

  /** The value of a constant scalar of up to 53 bits, or of the low limb of a wider one. */
  known(value: Val): number | undefined {
    const bits = this.module.constantBits.get(value.ids[0]);
    return bits === undefined ? undefined : Number(bits);
  }

  private retype(id: number, typeId: number): number {
    return this.module.typeOfId[id] === typeId ? id : this.withTypeId(Op.Bitcast, typeId, [id]);
  }

  /** A pointer, as one to `pointee`. */
  pointer(pointer: Val, pointee: Type): number {
    return this.retype(pointer.ids[0], this.module.pointerTo((pointer.type as PointerType).addressSpace, pointee));
  }

  /** The parts of a value with every pointer as a byte pointer, for where values from different places meet. */
  canonical(value: Val): number[] {
    return partsOf(value.type).map((part, i) => this.retype(value.ids[i], this.module.type(part)));
  }
}
