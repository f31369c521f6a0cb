import type { ImageAccess, ImageKind } from '../kernel/image.ts';
import type { SourcePosition } from '../support/errors.ts';
import { ALU_OPS, type AluInfo, type AluOp } from './alu-ops.ts';
import {
  type AccessKind,
  type Behaviour,
  INTRINSICS,
  type IntrinsicInfo,
  type IntrinsicOp,
  type Space,
} from './intrinsics.ts';

/**
 * - `load_const`, `undef`: scalars that a function interns and no block holds, so equal ones are identical.
 * - `vec`: Mesa's `vecN`, one scalar source per component.
 * - `mov`: picks `component` of a vector.
 * - `deref_var`: the 64-bit address of `variable`.
 * - `call`: runs the function named `callee`. It has no result; one that returns a value stores it through parameter 0.
 */
export type Op = AluOp | IntrinsicOp | 'load_const' | 'undef' | 'vec' | 'mov' | 'phi' | 'deref_var' | 'call';

export type VariableMode = 'function_temp' | 'mem_shared' | 'mem_constant' | 'mem_global';
export type MemoryMode = VariableMode | 'mem_generic';

/** An untyped run of bytes. Types stay behind in SPIR-V, so unions and pointer casts need no special care. */
export interface Variable {
  readonly name: string;
  readonly mode: VariableMode;
  readonly sizeBytes: number;
  readonly alignBytes: number;
  readonly initializer?: Uint8Array;
  /** The 8-byte fields of the initializer that hold the address of a variable, plus `addend`. */
  readonly pointers?: { offset: number; variable: Variable; addend: number }[];
}

export type AtomicOp =
  'iadd' | 'imin' | 'umin' | 'imax' | 'umax' | 'iand' | 'ior' | 'ixor' | 'xchg' | 'fadd' | 'fmin' | 'fmax' | 'cmpxchg';

/** The formats are OpenCL's `CL_` constants. */
export type ImageQuery = 'width' | 'height' | 'depth' | 'layers' | 'order' | 'type';

/** An argument of `printf`. A `string` is a pointer to constants. */
export type PrintedKind = 'int' | 'float' | 'pointer' | 'string';

/** The packed elements of a factor of `dpas_intel`. */
export type MatrixFactor = 'i8' | 'u8' | 'i4' | 'u4' | 'f16' | 'bf16';

// These numbers are Mesa's, so they serialize as they are.
export const ACCESS = { coherent: 1, restrict: 2, volatile: 4, nonWriteable: 16 } as const;
export const SCOPE = { none: 0, invocation: 1, subgroup: 2, workgroup: 4, device: 6 } as const;
export const SEMANTICS = { acquire: 1, release: 2, acquireRelease: 3 } as const;

/** What an instruction may assume. Without flags, floats follow IEEE 754 exactly and integers wrap. */
export const FLAG = {
  /** A multiply and an add that both have it may fuse. */
  contract: 1,
  /** No NaN or infinity occurs, the sign of zero does not matter, and the operation may be reassociated. */
  fastMath: 2,
  noSignedWrap: 4,
  noUnsignedWrap: 8,
} as const;

/** Mesa's constant indices. A number that is absent is 0. Instructions share these records, so none is ever changed. */
export interface Attrs {
  readonly component?: number;
  readonly variable?: Variable;
  readonly callee?: string;
  readonly paramIdx?: number;
  /** Bytes added to the offset of `load_kernel_input` and `load_uniform`. */
  readonly base?: number;
  /** Where the pointer of a deref access points; for `deref_mode_is`, the mode asked about. */
  readonly mode?: MemoryMode;
  /** The address is `alignOffset` modulo `alignMul`. */
  readonly alignMul?: number;
  readonly alignOffset?: number;
  /** The source of `memcpy_deref`, whose destination has `mode` and `alignMul`. */
  readonly srcMode?: MemoryMode;
  readonly srcAlignMul?: number;
  /** Ours alone. The address of a global access is a 32-bit offset into this entry of the binding table. */
  readonly surface?: number;
  /** Bits of ACCESS. */
  readonly access?: number;
  readonly atomicOp?: AtomicOp;
  readonly reductionOp?: AluOp;
  /** Values of SCOPE. */
  readonly executionScope?: number;
  readonly memoryScope?: number;
  /** Bits of SEMANTICS. */
  readonly memorySemantics?: number;
  readonly memoryModes?: readonly VariableMode[];
  readonly item?: string;
  readonly imageKind?: ImageKind;
  readonly imageAccess?: ImageAccess;
  readonly imageQuery?: ImageQuery;
  /** Without these, a texel and the coordinates of `image_sample` are floats. */
  readonly integerCoordinates?: boolean;
  readonly integerTexel?: boolean;
  /** Of A and of B. */
  readonly matrixFactors?: readonly MatrixFactor[];
  readonly matrixLaneBits?: number;
  /** For each argument of `printf`: what it holds, and how many of them. */
  readonly printedKinds?: readonly PrintedKind[];
  readonly printedLengths?: readonly number[];
}

export const NO_ATTRS: Attrs = Object.freeze({});

interface OpInfo {
  readonly alu: AluInfo | null;
  readonly intrinsic: IntrinsicInfo | null;
  readonly behaviour: Behaviour;
  readonly space: Space | null;
  readonly access: AccessKind | null;
  /** A dense number for the opcode, for hashing. */
  readonly index: number;
}

const OP_INFO = new Map<string, OpInfo>();
function describe(op: string, alu: AluInfo | null, intrinsic: IntrinsicInfo | null, behaviour: Behaviour): void {
  const { space = null, access = null } = intrinsic ?? {};
  OP_INFO.set(op, { alu, intrinsic, behaviour, space, access, index: OP_INFO.size });
}
for (const [op, alu] of ALU_OPS) describe(op, alu, null, 'pure');
for (const [op, intrinsic] of INTRINSICS) describe(op, null, intrinsic, intrinsic.behaviour);
for (const op of ['load_const', 'undef', 'vec', 'mov', 'phi', 'deref_var']) describe(op, null, null, 'pure');
describe('call', null, null, 'effect');

export function isOp(name: string): name is Op {
  return OP_INFO.has(name);
}

/** An instruction, and the SSA value that it defines. */
export class Instr {
  /** Below its function's `idCount`; indexes side tables. */
  id: number;
  readonly op: Op;
  readonly info: OpInfo;
  srcs: Instr[];
  /** 1, 8, 16, 32 or 64; 0 without a result. */
  readonly bitSize: number;
  readonly components: number;
  attrs: Attrs;
  /** Bits of FLAG. */
  flags = 0;
  position: SourcePosition | null = null;
  /** A constant's bits, zero-extended, and the low 32 of them as an unsigned number. */
  value = 0n;
  low = 0;
  /** Lanes of a sub-group may hold different values. Valid after `analyzeDivergence`. */
  divergent = false;
  /** Set to make every use refer to another value; `applyReplacements` carries that out. */
  replacement: Instr | null = null;

  constructor(id: number, op: Op, srcs: Instr[], bitSize: number, components: number, attrs: Attrs) {
    this.id = id;
    this.op = op;
    this.info = OP_INFO.get(op)!;
    this.srcs = srcs;
    this.bitSize = bitSize;
    this.components = components;
    this.attrs = attrs;
  }

  get isConst(): boolean {
    return this.op === 'load_const';
  }

  /** Constants and undefs, which belong to no block. */
  get isFloating(): boolean {
    return this.op === 'load_const' || this.op === 'undef';
  }

  /** A constant's value as a signed integer. */
  get signedValue(): bigint {
    return BigInt.asIntN(this.bitSize, this.value);
  }
}

/** The value that stands for `instr` once all pending replacements are made. */
export function resolve(instr: Instr): Instr {
  let last = instr;
  while (last.replacement) last = last.replacement;
  for (let at = instr; at.replacement && at.replacement !== last; ) {
    const next: Instr = at.replacement;
    at.replacement = last;
    at = next;
  }
  return last;
}

export function resolveSrcs({ srcs }: Instr): void {
  for (let i = 0; i < srcs.length; i++) if (srcs[i].replacement) srcs[i] = resolve(srcs[i]);
}

/** The largest power of two known to divide the address of a memory access. */
export function alignmentOf({ alignMul = 1, alignOffset = 0 }: Attrs): number {
  return alignOffset ? alignOffset & -alignOffset : alignMul;
}

/** The attributes of an access that starts `bytes` further on. */
export function attrsAtOffset(attrs: Attrs, bytes: number): Attrs {
  if (bytes === 0) return attrs;
  return { ...attrs, alignOffset: ((attrs.alignOffset ?? 0) + bytes) & ((attrs.alignMul ?? 1) - 1) };
}

export function isVolatile({ attrs }: Instr): boolean {
  return ((attrs.access ?? 0) & (ACCESS.volatile | ACCESS.coherent)) !== 0;
}

export const isBlockAccess = ({ info }: Instr): boolean => info.access === 'blockLoad' || info.access === 'blockStore';

/** Whether it reads memory with a message of its own, unlike a load from the payload. */
export const loadsMemory = ({ info }: Instr): boolean => info.access === 'load' && info.space !== 'payload';
