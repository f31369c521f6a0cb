/** Addresses, loads, stores and copies. Every pointer is a 64-bit integer that says where it points; see abi.ts. */

import type { Builder } from '../../../nir/builder.ts';
import { ACCESS, type Attrs, attrsAtOffset, FLAG, type Instr, type MemoryMode } from '../../../nir/instr.ts';
import { Decoration, MemoryAccess, MemorySemantics, StorageClass } from '../../../spirv/enums.ts';
import { bitsOf, enumName } from '../../../spirv/grammar.ts';
import { Op } from '../../../spirv/op.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { componentOf, forEachLeaf, type SpirvType } from '../types.ts';
import { builtInValue } from './built-in-values.ts';

export interface Pointer {
  readonly address: Instr;
  readonly pointee: SpirvType;
  readonly mode: MemoryMode;
}

const MODES: Record<number, MemoryMode> = {
  [StorageClass.Function]: 'function_temp',
  [StorageClass.Private]: 'function_temp',
  // A built-in variable whose address is taken is copied to private memory.
  [StorageClass.Input]: 'function_temp',
  [StorageClass.Workgroup]: 'mem_shared',
  [StorageClass.UniformConstant]: 'mem_constant',
  [StorageClass.CrossWorkgroup]: 'mem_global',
  [StorageClass.DeviceOnlyINTEL]: 'mem_global',
  [StorageClass.HostOnlyINTEL]: 'mem_global',
  [StorageClass.Generic]: 'mem_generic',
};

export function modeOf(context: FunctionContext, storageClass: number): MemoryMode {
  const mode = MODES[storageClass];
  if (!mode) throw context.unsupported(`the storage class ${enumName('StorageClass', storageClass)}`);
  return mode;
}

export function pointerOf(context: FunctionContext, id: number): Pointer {
  const { type, values } = context.operand(id);
  context.expect(type.kind === 'pointer');
  const pointee = type.element;
  if (pointee.feature) throw context.unsupported(pointee.feature);
  return { address: values[0], pointee, mode: modeOf(context, type.storageClass) };
}

export function checkAlignment(context: FunctionContext, alignment: number): number {
  if (!(alignment > 0 && Number.isInteger(Math.log2(alignment)))) {
    throw context.invalid('has an alignment that is not a power of two');
  }
  // More would help no access, and could overflow.
  return Math.min(alignment, 65_536);
}

export function loadValue(b: Builder, address: Instr, type: SpirvType, attrs: Attrs): Instr[] {
  const values: Instr[] = [];
  forEachLeaf(type, ({ bitSize, length }, offset) => {
    const at = [b.addOffset(address, offset)];
    const loaded = b.channels(
      b.intrinsic('load_deref', at, attrsAtOffset(attrs, offset), Math.max(bitSize, 8), length),
    );
    for (const value of loaded) values.push(bitSize === 1 ? b.alu('ine', value, 0) : value);
  });
  return values;
}

export function storeValue(b: Builder, address: Instr, type: SpirvType, values: Instr[], attrs: Attrs): void {
  let next = 0;
  forEachLeaf(type, ({ bitSize, length }, offset) => {
    const part = values.slice(next, next + length).map((value) => (bitSize === 1 ? b.alu('b2i8', value) : value));
    next += length;
    b.intrinsic('store_deref', [b.addOffset(address, offset), b.vec(part)], attrsAtOffset(attrs, offset));
  });
}

/** `operands` starts at an instruction's memory operands, if it has any. */
function accessAttrs(context: FunctionContext, { pointee, mode }: Pointer, [mask = 0, alignment]: number[]): Attrs {
  const alignMul = mask & MemoryAccess.Aligned ? checkAlignment(context, alignment) : pointee.align;
  return mask & MemoryAccess.Volatile ? { mode, alignMul, access: ACCESS.volatile } : { mode, alignMul };
}

function copyMemory(context: FunctionContext, to: Pointer, from: Pointer, bytes: Instr, operands: number[]): Instr[] {
  const FLAGS_WITHOUT_OPERAND = MemoryAccess.Volatile | MemoryAccess.Nontemporal | MemoryAccess.NonPrivatePointer;
  const second = operands.slice(1 + bitsOf((operands[0] ?? 0) & ~FLAGS_WITHOUT_OPERAND).length);
  const target = accessAttrs(context, to, operands);
  const source = accessAttrs(context, from, second.length > 0 ? second : operands);
  const access = (target.access ?? 0) | (source.access ?? 0);
  const attrs = { ...target, srcMode: from.mode, srcAlignMul: source.alignMul, access };
  context.b.intrinsic('memcpy_deref', [to.address, from.address, context.b.u2u(bytes, 64)], attrs);
  return [];
}

function accessChain(hasElement: boolean, isInBounds: boolean): Handler {
  return (context, { operands: [base, ...indexes] }) => {
    const { b } = context;
    let { address, pointee: type } = pointerOf(context, base);
    let offset = 0n;
    for (const [i, id] of indexes.entries()) {
      const index = context.scalar(id, 'int');
      const stepsInside = i > 0 || !hasElement;
      if (stepsInside && type.kind === 'struct') {
        const field = index.isConst && type.fields[index.low];
        if (!field) throw context.invalid('names no field of its struct');
        type = field.type;
        offset += BigInt(field.offset);
        continue;
      }
      context.expect(!stepsInside || type.kind === 'array' || type.kind === 'vector');
      if (stepsInside) type = type.element;
      if (index.isConst) {
        offset += index.signedValue * BigInt(type.size);
        continue;
      }
      b.flags = isInBounds ? FLAG.noSignedWrap : 0;
      const step = type.size === 1 ? b.i2i(index, 64) : b.alu('imul', b.i2i(index, 64), type.size);
      b.flags = 0;
      address = b.alu('iadd', address, step);
    }
    return [offset === 0n ? address : b.alu('iadd', address, offset)];
  };
}

const cast: Handler = (context, { operands }) => context.components(operands[0], 'pointer');

/** Arithmetic on integers can lead from one object, or one address space, to another. */
const ofUnknownOrigin = (b: Builder, address: Instr): Instr => pointerInto(b, address, 'mem_generic');

function convert(from: 'pointer' | 'int'): Handler {
  return (context, { operands }, type) => {
    const { b } = context;
    context.expect(componentOf(type).kind === (from === 'int' ? 'pointer' : 'int'));
    const values = context.components(operands[0], from).map((value) => b.u2u(value, type.bitSize));
    return type.bitSize === 64 ? values.map((value) => ofUnknownOrigin(b, value)) : values;
  };
}

function compare(op: 'ieq' | 'ine'): Handler {
  return (context, { operands }) => [context.b.alu(op, ...operands.map((id) => context.scalar(id, 'pointer')))];
}

/** Records where a pointer points, for accesses that see it only as a generic one. */
export function pointerInto(b: Builder, address: Instr, mode: MemoryMode): Instr {
  return address.isConst && address.value === 0n ? address : b.intrinsic('deref_cast', [address], { mode }, 64);
}

const pointsTo = (b: Builder, address: Instr, mode: MemoryMode): Instr =>
  b.intrinsic('deref_mode_is', [address], { mode }, 1);

export const POINTERS: Handlers = {
  [Op.Load]: (context, { operands: [id, ...memoryOperands] }, type) => {
    const builtIn = context.index.decoration(id, Decoration.BuiltIn);
    if (builtIn) return builtInValue(context, builtIn[0], type);
    const pointer = pointerOf(context, id);
    const attrs = accessAttrs(context, pointer, memoryOperands);
    const values = loadValue(context.b, pointer.address, type, attrs);
    // It may have been stored as an integer, and LLVM shows that by a cast only where it can drop the memory.
    return type.kind === 'pointer' && attrs.access ? [ofUnknownOrigin(context.b, values[0])] : values;
  },
  [Op.Store]: (context, { operands: [id, object, ...memoryOperands] }) => {
    const pointer = pointerOf(context, id);
    const { type, values } = context.operand(object);
    storeValue(context.b, pointer.address, type, values, accessAttrs(context, pointer, memoryOperands));
    return [];
  },
  [Op.CopyMemory]: (context, { operands }) => {
    const [to, from] = [pointerOf(context, operands[0]), pointerOf(context, operands[1])];
    return copyMemory(context, to, from, context.b.int(to.pointee.size, 64), operands.slice(2));
  },
  [Op.CopyMemorySized]: (context, { operands }) => {
    const [to, from] = [pointerOf(context, operands[0]), pointerOf(context, operands[1])];
    return copyMemory(context, to, from, context.scalar(operands[2], 'int'), operands.slice(3));
  },

  [Op.AccessChain]: accessChain(false, false),
  [Op.InBoundsAccessChain]: accessChain(false, true),
  [Op.PtrAccessChain]: accessChain(true, false),
  [Op.InBoundsPtrAccessChain]: accessChain(true, true),

  [Op.PtrCastToGeneric]: (context, { operands }) => {
    const { address, mode } = pointerOf(context, operands[0]);
    return [pointerInto(context.b, address, mode)];
  },
  [Op.GenericCastToPtr]: cast,
  [Op.PtrCastToCrossWorkgroupINTEL]: cast,
  [Op.CrossWorkgroupCastToPtrINTEL]: cast,
  [Op.ConvertPtrToU]: convert('pointer'),
  [Op.ConvertUToPtr]: convert('int'),
  [Op.GenericCastToPtrExplicit]: (context, { operands }) => {
    const { b } = context;
    const address = context.scalar(operands[0], 'pointer');
    return [b.alu('bcsel', pointsTo(b, address, modeOf(context, operands[1])), address, 0)];
  },
  [Op.GenericPtrMemSemantics]: (context, { operands }) => {
    const { b } = context;
    const isLocal = pointsTo(b, context.scalar(operands[0], 'pointer'), 'mem_shared');
    return [b.alu('bcsel', isLocal, MemorySemantics.WorkgroupMemory, MemorySemantics.CrossWorkgroupMemory)];
  },

  [Op.PtrEqual]: compare('ieq'),
  [Op.PtrNotEqual]: compare('ine'),
  [Op.PtrDiff]: (context, { operands }, type) => {
    const { b } = context;
    const [end, start] = operands.map((id) => pointerOf(context, id));
    context.expect(type.kind === 'int');
    return [b.u2u(b.alu('idiv', b.alu('isub', end.address, start.address), end.pointee.size), type.bitSize)];
  },
  [Op.SizeOf]: (context, { operands }) => [context.b.int(pointerOf(context, operands[0]).pointee.size)],
};
