/** Program-scope variables and their initialisers. */

import { Decoration, LinkageType } from '../../spirv/enums.ts';
import { instruction } from '../../spirv/module.ts';
import { Op } from '../../spirv/op.ts';
import { unsupported } from '../../support/errors.ts';
import type { GlobalVariable, Instruction, LlvmModule, Value } from '../llvm/ir.ts';
import { malformed } from '../llvm/tokens.ts';
import {
  ADDRESS_SPACE,
  alignmentOf,
  arrayType,
  I8,
  isComposite,
  memberOffset,
  memberType,
  type PointerType,
  pointerType,
  type SequenceType,
  type StructType,
  sizeOf,
  structType,
  type Type,
} from '../llvm/types.ts';
import { declareModuleInitializer } from './kernel-info.ts';
import { declareLargeTable, MAX_MEMBERS } from './large-tables.ts';
import { isStorable, storageType } from './legal-types.ts';
import { type ModuleBuilder, storageClassOf } from './module-builder.ts';

const zeroBytes = (count: number): Value => ({ kind: 'zero', type: arrayType(I8, count) });
const arrayOf = (members: Value[]): Value => ({
  kind: 'composite',
  type: arrayType(members[0].type, members.length),
  members,
});

function packed(members: Value[]): Value {
  return {
    kind: 'composite',
    type: structType(
      members.map((member) => member.type),
      true,
    ),
    members,
  };
}

/** Packs array elements into as few arrays as their types and the length limit allow. */
function inRuns(elements: Value[]): Value[] {
  const runs: Value[][] = [];
  for (const element of elements) {
    const run = runs.at(-1);
    if (run && run.length < MAX_MEMBERS && run[0].type.key === element.type.key) run.push(element);
    else runs.push([element]);
  }
  return runs.map(arrayOf);
}

/** A constant with the same bytes whose type SPIR-V has, and which fits in SPIR-V's instructions. */
function storable(value: Value): Value {
  const { type } = value;
  if (value.kind === 'zero' || value.kind === 'undef') return { kind: 'zero', type: storageType(type) };
  if (value.kind === 'bits' && !isStorable(type)) {
    return arrayOf(
      Array.from(
        { length: sizeOf(type) },
        (_, i): Value => ({ kind: 'bits', type: I8, bits: (value.bits >> BigInt(8 * i)) & 0xffn }),
      ),
    );
  }
  if (value.kind !== 'composite' || !isComposite(type)) return value;

  const members = value.members.map(storable);
  const isUnchanged = members.every((member, i) => member.type.key === value.members[i].type.key);
  if (isUnchanged && isStorable(type) && members.length <= MAX_MEMBERS) return { kind: 'composite', type, members };
  if (type.kind === 'array') return packed(inRuns(members));
  if (type.kind === 'vector') throw unsupported(`a program-scope constant of type ${type.key}`);

  const pieces: Value[] = [];
  for (const [i, member] of members.entries()) {
    const size = sizeOf(memberType(type, i));
    const padding = (i + 1 < members.length ? memberOffset(type, i + 1) : sizeOf(type)) - memberOffset(type, i) - size;
    if (size > 0) pieces.push(member);
    if (padding > 0) pieces.push(zeroBytes(padding));
  }
  return packed(pieces);
}

function constantOffset({ elementType, operands }: Instruction): bigint {
  let type: Type = arrayType(elementType, 0);
  let offset = 0n;
  for (const operand of operands.slice(1)) {
    if (operand.kind !== 'bits' || operand.type.kind !== 'int') throw unsupported('a computed index in an initialiser');
    const index = BigInt.asIntN(operand.type.bits, operand.bits);
    offset += BigInt(memberOffset(type as SequenceType | StructType, Number(index)));
    type = memberType(type as SequenceType | StructType, Number(index));
  }
  return offset;
}

/** The variable whose address a constant is computed from. */
function baseOf(value: Value): string | undefined {
  if (value.kind === 'expression') return baseOf(value.instruction.operands[0]);
  return value.kind === 'global' ? value.name : undefined;
}

interface Place {
  readonly variable: GlobalVariable;
  readonly offset: number;
}

/** Declares each variable at its first use. */
export class Globals {
  private readonly builder: ModuleBuilder;
  private readonly llvm: LlvmModule;
  private readonly started = new Set<string>();
  /** The addresses that close a circle of initialisers, and where they belong. */
  private readonly lateFields: (Place & { value: Value })[] = [];

  constructor(builder: ModuleBuilder, llvm: LlvmModule) {
    this.builder = builder;
    this.llvm = llvm;
  }

  address(name: string): number {
    return this.builder.once(`@${name}`, () => {
      if (this.llvm.functions.has(name)) throw unsupported('function pointers, blocks and device-side enqueue');
      const variable = this.llvm.globals.get(name);
      if (!variable) throw unsupported(`the alias ${name}`);
      if (variable.name !== name) return this.address(variable.name);
      if (this.started.has(name)) throw unsupported(`an initialiser that leads back to its own variable (${name})`);
      this.started.add(name);
      try {
        return this.declare(variable);
      } finally {
        this.started.delete(name);
      }
    });
  }

  private declare(variable: GlobalVariable): number {
    const { builder } = this;
    const { name, addressSpace } = variable;
    if (addressSpace === ADDRESS_SPACE.private || addressSpace === ADDRESS_SPACE.generic) {
      throw unsupported(`a program-scope variable in private memory (${name})`);
    }
    const initializer = addressSpace === ADDRESS_SPACE.local ? undefined : this.initializerOf(variable);
    const typeId = builder.pointerTo(addressSpace, initializer?.type ?? storageType(variable.type));
    const operands = [storageClassOf(addressSpace), ...(initializer ? [initializer.id] : [])];
    const id = builder.declareNew(Op.Variable, typeId, operands);
    builder.name(id, name);
    builder.decorate(id, Decoration.Alignment, [variable.alignment || alignmentOf(variable.type)]);
    if (variable.isConstant) builder.decorate(id, Decoration.Constant);
    if (variable.isExternal) builder.link(id, name, variable.initializer ? LinkageType.Export : LinkageType.Import);
    return id;
  }

  private initializerOf(variable: GlobalVariable): { type: Type; id: number } | undefined {
    if (!variable.initializer) return undefined;
    const table = declareLargeTable(this.builder, variable.initializer);
    if (table) return table;
    const value = storable(variable.initializer);
    return { type: value.type, id: this.field(value, { variable, offset: 0 }) };
  }

  /** An id cannot be used before it is defined, so a circle of pointers is closed by a module initializer. */
  declareInitializer(): void {
    const { builder } = this;
    // A variable that was refused has no fields to fill.
    const fields = this.lateFields.filter(({ variable, value }) =>
      [variable.name, baseOf(value)].every((name) => builder.has(`@${name}`)),
    );
    if (fields.length === 0) return;
    const stores = fields.map(({ variable: { name, addressSpace }, offset, value }) => {
      const start: Value = { kind: 'global', type: pointerType(addressSpace), name };
      const field = this.offsetBy(start.type, this.constant(start), BigInt(offset));
      const pointer = builder.declare(Op.SpecConstantOp, builder.pointerTo(addressSpace, value.type), [
        Op.Bitcast,
        field,
      ]);
      return instruction(Op.Store, 0, 0, [pointer, this.constant(value)]);
    });
    declareModuleInitializer(builder, `initialize.${fields[0].variable.name}`, stores);
  }

  /** The part of an initialiser at `place`. */
  private field(value: Value, place: Place): number {
    const { builder } = this;
    const { type } = value;
    if (value.kind === 'composite') {
      const members = value.members.map((member, i) =>
        this.field(member, { ...place, offset: place.offset + memberOffset(type as SequenceType | StructType, i) }),
      );
      return builder.declare(Op.ConstantComposite, builder.type(type), members);
    }
    if (!this.started.has(baseOf(value)!) || place.variable.isConstant) return this.constant(value);
    this.lateFields.push({ ...place, value });
    return this.constant({ kind: 'zero', type });
  }

  private constant(value: Value): number {
    const { builder } = this;
    switch (value.kind) {
      case 'bits':
        return builder.constant(value.type, value.bits);
      case 'zero':
      case 'undef':
        return builder.declare(Op.ConstantNull, builder.type(value.type), []);
      case 'composite': {
        const members = value.members.map((member) => this.constant(member));
        return builder.declare(Op.ConstantComposite, builder.type(value.type), members);
      }
      case 'global': {
        const address = this.address(value.name);
        return builder.typeOfId[address] === builder.type(value.type)
          ? address
          : this.operation(Op.Bitcast, value.type, address);
      }
      case 'expression':
        return this.expression(value.instruction);
      case 'local':
        throw malformed(`an initialiser refers to %${value.name}`);
    }
  }

  private operation(opcode: number, type: Type, ...operands: number[]): number {
    return this.builder.declare(Op.SpecConstantOp, this.builder.type(type), [opcode, ...operands]);
  }

  private offsetBy(type: Type, pointer: number, bytes: bigint): number {
    return this.operation(Op.PtrAccessChain, type, pointer, this.builder.constant(this.builder.sizeType, bytes));
  }

  private expression(instruction: Instruction): number {
    const { opcode, type, operands } = instruction;
    if (opcode === 'addrspacecast' && operands[0].kind === 'zero') return this.constant({ kind: 'zero', type });
    const operand = this.constant(operands[0]);
    if (opcode === 'getelementptr') return this.offsetBy(type, operand, constantOffset(instruction));
    if (opcode === 'ptrtoint') return this.operation(Op.ConvertPtrToU, type, operand);
    if (opcode === 'inttoptr') return this.operation(Op.ConvertUToPtr, type, operand);
    if (opcode === 'addrspacecast' && (type as PointerType).addressSpace === ADDRESS_SPACE.generic) {
      return this.operation(Op.PtrCastToGeneric, type, operand);
    }
    throw unsupported(`${opcode} in an initialiser`);
  }
}
