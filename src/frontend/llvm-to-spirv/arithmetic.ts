/** LLVM's arithmetic, comparisons and casts, for every integer width and vector length. */

import { Op } from '../../spirv/op.ts';
import { OpenCLStd } from '../../spirv/opencl-std.ts';
import {
  ADDRESS_SPACE,
  bitsOf,
  EVENT,
  I1,
  I32,
  I64,
  type IntType,
  intType,
  type PointerType,
  pointerType,
  type SequenceType,
  scalarBitsOf,
  scalarOf,
  type Type,
  withScalar,
} from '../llvm/types.ts';
import { compose, mapLanes, membersOf, splat } from './composites.ts';
import type { Emitter } from './emitter.ts';
import { isBoolean, isLegal, partsOf, single, type Val } from './legal-types.ts';
import { LimbInteger, resizeLimbs } from './limb-integers.ts';

const BINARY_OPCODES: Record<string, number> = {
  add: Op.IAdd,
  sub: Op.ISub,
  mul: Op.IMul,
  udiv: Op.UDiv,
  sdiv: Op.SDiv,
  urem: Op.UMod,
  srem: Op.SRem,
  shl: Op.ShiftLeftLogical,
  lshr: Op.ShiftRightLogical,
  ashr: Op.ShiftRightArithmetic,
  and: Op.BitwiseAnd,
  or: Op.BitwiseOr,
  xor: Op.BitwiseXor,
  fadd: Op.FAdd,
  fsub: Op.FSub,
  fmul: Op.FMul,
  fdiv: Op.FDiv,
  frem: Op.FRem,
};

const BOOLEAN_OPCODES: Record<string, number> = {
  and: Op.LogicalAnd,
  mul: Op.LogicalAnd,
  or: Op.LogicalOr,
  xor: Op.LogicalNotEqual,
  add: Op.LogicalNotEqual,
  sub: Op.LogicalNotEqual,
};

const INTEGER_PREDICATES: Record<string, number> = {
  eq: Op.IEqual,
  ne: Op.INotEqual,
  ult: Op.ULessThan,
  ule: Op.ULessThanEqual,
  ugt: Op.UGreaterThan,
  uge: Op.UGreaterThanEqual,
  slt: Op.SLessThan,
  sle: Op.SLessThanEqual,
  sgt: Op.SGreaterThan,
  sge: Op.SGreaterThanEqual,
};

const FLOAT_PREDICATES: Record<string, number> = {
  oeq: Op.FOrdEqual,
  one: Op.FOrdNotEqual,
  olt: Op.FOrdLessThan,
  ole: Op.FOrdLessThanEqual,
  ogt: Op.FOrdGreaterThan,
  oge: Op.FOrdGreaterThanEqual,
  ueq: Op.FUnordEqual,
  une: Op.FUnordNotEqual,
  ult: Op.FUnordLessThan,
  ule: Op.FUnordLessThanEqual,
  ugt: Op.FUnordGreaterThan,
  uge: Op.FUnordGreaterThanEqual,
  ord: Op.Ordered,
  uno: Op.Unordered,
};

/** Whether an operation on these types must go lane by lane. */
export function needsLanes(result: Type, ...operands: Val[]): result is SequenceType {
  return result.kind === 'vector' && !(isLegal(result) && operands.every((operand) => isLegal(operand.type)));
}

export function binary(e: Emitter, opcode: string, a: Val, b: Val): Val {
  const { type } = a;
  if (needsLanes(type)) return mapLanes(e, type, [a, b], ([x, y]) => binary(e, opcode, x, y));
  if (!isLegal(type)) return { type, ids: new LimbInteger(e, type as IntType).binary(opcode, a.ids, b.ids) };
  if (!isBoolean(type)) return e.value(BINARY_OPCODES[opcode], type, a.ids[0], b.ids[0]);
  if (opcode in BOOLEAN_OPCODES) return e.value(BOOLEAN_OPCODES[opcode], type, a.ids[0], b.ids[0]);
  // The only defined shift of one bit is by 0, and the only defined division is by 1.
  return opcode.endsWith('rem') ? e.constant(type, 0) : a;
}

/** `binary` with a constant on the right. */
export function binaryWith(e: Emitter, opcode: string, a: Val, constant: bigint | number): Val {
  return binary(e, opcode, a, e.constant(a.type, constant));
}

export function compareIntegers(e: Emitter, predicate: string, a: Val, b: Val): Val {
  const type = withScalar(a.type, I1);
  if (needsLanes(type, a)) return mapLanes(e, type, [a, b], ([x, y]) => compareIntegers(e, predicate, x, y));
  if (!isLegal(a.type)) return single(I1, new LimbInteger(e, a.type as IntType).compare(predicate, a.ids, b.ids));
  const comparable = (value: Val) => {
    if (value.type.kind === 'pointer') return e.op(Op.ConvertPtrToU, e.module.sizeType, value.ids[0]);
    return (isBoolean(value.type) ? resize(e, value, withScalar(type, I32), true) : value).ids[0];
  };
  return e.value(INTEGER_PREDICATES[predicate], type, comparable(a), comparable(b));
}

/** `compareIntegers` with a constant on the right. */
export function compareWith(e: Emitter, predicate: string, a: Val, constant: bigint | number): Val {
  return compareIntegers(e, predicate, a, e.constant(a.type, constant));
}

export function compareFloats(e: Emitter, predicate: string, a: Val, b: Val): Val {
  const type = withScalar(a.type, I1);
  if (predicate === 'true' || predicate === 'false') return e.constant(type, Number(predicate === 'true'));
  if (needsLanes(type)) return mapLanes(e, type, [a, b], ([x, y]) => compareFloats(e, predicate, x, y));
  return e.value(FLOAT_PREDICATES[predicate], type, a.ids[0], b.ids[0]);
}

export function select(e: Emitter, condition: Val, a: Val, b: Val): Val {
  const { type } = a;
  if (condition.type.kind === 'vector' && needsLanes(type)) {
    return mapLanes(e, type, [condition, a, b], ([c, x, y]) => select(e, c, x, y));
  }
  const [ifTrue, ifFalse] = [e.canonical(a), e.canonical(b)];
  const ids = partsOf(type).map((part, i) => {
    // SPIR-V cannot select an event. Async copies finish before they return, so one event is as good as another.
    if (part.key === EVENT.key) return ifTrue[i];
    // Before SPIR-V 1.4 a vector needs a condition for each lane.
    const [lanes] = splat(e, withScalar(part, I1), condition).ids;
    return e.op(Op.Select, part, lanes, ifTrue[i], ifFalse[i]);
  });
  return { type, ids };
}

/** Truncates or extends integers. */
export function resize(e: Emitter, value: Val, to: Type, signed = false): Val {
  const { type: from } = value;
  if (from.key === to.key) return value;
  if (needsLanes(to, value)) return mapLanes(e, to, [value], ([lane]) => resize(e, lane, to.element, signed));
  if (!isLegal(from) || !isLegal(to)) return resizeLimbs(e, value, to as IntType, signed);
  if (isBoolean(from)) return select(e, value, e.constant(to, signed ? -1 : 1), e.constant(to, 0));
  if (isBoolean(to)) return compareWith(e, 'ne', binaryWith(e, 'and', value, 1), 0);
  // Mesa simplifies addresses before it folds constants, and fails an assertion on an index of 0 that it cannot yet see.
  const bits = e.module.constantBits.get(value.ids[0]);
  if (bits !== undefined) return e.constant(to, signed ? BigInt.asIntN(scalarBitsOf(from), bits) : bits);
  return e.value(signed ? Op.SConvert : Op.UConvert, to, value.ids[0]);
}

/** Joins integers, the first in the lowest bits. */
export function concatenate(e: Emitter, pieces: Val[], to: IntType): Val {
  let result = resize(e, pieces[0], to);
  let offset = bitsOf(pieces[0].type);
  for (const piece of pieces.slice(1)) {
    result = binary(e, 'or', result, binaryWith(e, 'shl', resize(e, piece, to), offset));
    offset += bitsOf(piece.type);
  }
  return result;
}

/** The bits of an integer from `offset` on. */
export function bitField(e: Emitter, value: Val, offset: number, to: IntType): Val {
  return resize(e, offset ? binaryWith(e, 'lshr', value, offset) : value, to);
}

export function bitcast(e: Emitter, value: Val, to: Type): Val {
  const { type: from } = value;
  if (from.key === to.key) return value;
  if (isLegal(from) && isLegal(to) && !isBoolean(from) && !isBoolean(to)) return e.value(Op.Bitcast, to, value.ids[0]);

  const laneInteger = (type: Type) => intType(scalarBitsOf(type));
  const whole = intType(bitsOf(from));
  const lanes = from.kind === 'vector' ? membersOf(e, value) : [value];
  const bits = concatenate(
    e,
    lanes.map((lane) => bitcast(e, lane, laneInteger(from))),
    whole,
  );
  if (to.kind !== 'vector') return bitcast(e, bits, to);
  const laneAt = (i: number) => bitcast(e, bitField(e, bits, i * scalarBitsOf(to), laneInteger(to)), to.element);
  return compose(
    e,
    to,
    Array.from({ length: to.length }, (_, i) => laneAt(i)),
  );
}

/** The legal integer type through which `type` is converted to or from floats. */
function convertibleInteger(type: Type): Type {
  if (isLegal(type) && !isBoolean(type)) return type;
  return withScalar(type, scalarBitsOf(type) > 32 ? I64 : I32);
}

const negatedIf = (e: Emitter, condition: Val, value: Val): Val =>
  select(e, condition, binary(e, 'sub', e.constant(value.type, 0), value), value);

/** Converts the top 64 significant bits, whose last stands for all that follow, so that there is one rounding. */
function wideIntegerToFloat(e: Emitter, value: Val, to: Type, signed: boolean): Val {
  const isNegative = signed ? compareWith(e, 'slt', value, 0) : e.constant(I1, 0);
  const magnitude = negatedIf(e, isNegative, value);
  let excess = e.constant(I64, 0);
  for (let i = 1; i < magnitude.ids.length; i++) {
    const limb = single(I64, magnitude.ids[i]);
    const length = binary(e, 'sub', e.constant(I64, 64 * i), e.extended(OpenCLStd.clz, I64, limb.ids[0]));
    excess = select(e, compareWith(e, 'ne', limb, 0), length, excess);
  }
  const shift = resize(e, excess, value.type);
  const top = binary(e, 'lshr', magnitude, shift);
  const isInexact = compareIntegers(e, 'ne', binary(e, 'shl', top, shift), magnitude);
  const rounded = cast(e, 'uitofp', binary(e, 'or', resize(e, top, I64), resize(e, isInexact, I64)), to);
  const scaled = e.extended(OpenCLStd.ldexp, to, rounded.ids[0], resize(e, excess, I32).ids[0]);
  return select(e, isNegative, e.value(Op.FNegate, to, scaled.ids[0]), scaled);
}

/** Scales the magnitude down to 64 bits, which lose nothing, and shifts the integer back up. */
function floatToWideInteger(e: Emitter, value: Val, to: Type): Val {
  const { type } = value;
  const magnitude = e.extended(OpenCLStd.fabs, type, value.ids[0]);
  const exponent = e.extended(OpenCLStd.ilogb, I32, magnitude.ids[0]);
  const excess = binaryWith(e, 'sub', e.extended(OpenCLStd.s_max, I32, exponent.ids[0], e.u32(63)), 63);
  const scaled = e.extended(OpenCLStd.ldexp, type, magnitude.ids[0], e.op(Op.SNegate, I32, excess.ids[0]));
  const whole = binary(e, 'shl', resize(e, cast(e, 'fptoui', scaled, I64), to), resize(e, excess, to));
  return negatedIf(e, e.value(Op.SignBitSet, I1, value.ids[0]), whole);
}

export function castAddressSpace(e: Emitter, pointer: Val, to: PointerType): Val {
  const from = (pointer.type as PointerType).addressSpace;
  if (from === to.addressSpace) return pointer;
  // `constant` memory is not part of the generic address space, so SPIR-V has no cast for it.
  if (from === ADDRESS_SPACE.constant || to.addressSpace === ADDRESS_SPACE.constant) {
    return e.value(Op.ConvertUToPtr, to, e.op(Op.ConvertPtrToU, e.module.sizeType, pointer.ids[0]));
  }
  const generic = pointerType(ADDRESS_SPACE.generic);
  const [id] = e.canonical(pointer);
  const middle = from === ADDRESS_SPACE.generic ? single(generic, id) : e.value(Op.PtrCastToGeneric, generic, id);
  return to.addressSpace === ADDRESS_SPACE.generic ? middle : e.value(Op.GenericCastToPtr, to, middle.ids[0]);
}

export function cast(e: Emitter, opcode: string, value: Val, to: Type): Val {
  if (opcode === 'bitcast') return bitcast(e, value, to);
  if (needsLanes(to, value)) return mapLanes(e, to, [value], ([lane]) => cast(e, opcode, lane, scalarOf(to)));
  switch (opcode) {
    case 'fptrunc':
    case 'fpext':
      return e.value(Op.FConvert, to, value.ids[0]);
    case 'fptoui':
    case 'fptosi':
      if (scalarBitsOf(to) > 64) return floatToWideInteger(e, value, to);
      return resize(
        e,
        e.value(opcode === 'fptosi' ? Op.ConvertFToS : Op.ConvertFToU, convertibleInteger(to), value.ids[0]),
        to,
      );
    case 'uitofp':
    case 'sitofp': {
      if (scalarBitsOf(value.type) > 64) return wideIntegerToFloat(e, value, to, opcode === 'sitofp');
      const [integer] = resize(e, value, convertibleInteger(value.type), opcode === 'sitofp').ids;
      return e.value(opcode === 'sitofp' ? Op.ConvertSToF : Op.ConvertUToF, to, integer);
    }
    case 'ptrtoint':
    case 'ptrtoaddr':
      return resize(e, e.value(Op.ConvertPtrToU, e.module.sizeType, value.ids[0]), to);
    case 'inttoptr':
      return e.value(Op.ConvertUToPtr, to, resize(e, value, e.module.sizeType).ids[0]);
    case 'addrspacecast':
      return castAddressSpace(e, value, to as PointerType);
    default:
      return resize(e, value, to, opcode === 'sext');
  }
}

export function extractLane(e: Emitter, vector: Val, index: Val): Val {
  const lane = resize(e, index, I32);
  if (isLegal(vector.type)) return e.value(Op.VectorExtractDynamic, scalarOf(vector.type), vector.ids[0], lane.ids[0]);
  return membersOf(e, vector).reduce((found, each, i) => select(e, compareWith(e, 'eq', lane, i), each, found));
}

export function insertLane(e: Emitter, vector: Val, value: Val, index: Val): Val {
  const lane = resize(e, index, I32);
  if (isLegal(vector.type))
    return e.value(Op.VectorInsertDynamic, vector.type, vector.ids[0], value.ids[0], lane.ids[0]);
  return compose(
    e,
    vector.type,
    membersOf(e, vector).map((each, i) => select(e, compareWith(e, 'eq', lane, i), value, each)),
  );
}
