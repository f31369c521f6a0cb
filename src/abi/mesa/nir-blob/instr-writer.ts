import { ALU_OPS } from '../../../nir/alu-ops.ts';
import { type Attrs, alignmentOf, FLAG, type Instr, type Variable } from '../../../nir/instr.ts';
import type { IntrinsicOp } from '../../../nir/intrinsics.ts';
import type { NirFunction } from '../../../nir/shader.ts';
import { InternalError } from '../../../support/errors.ts';
import type { BlobWriter } from './blob.ts';
import {
  ALU_FIELD,
  ATOMIC_OPS,
  DEREF,
  INSTR,
  MODES,
  PACKING,
  packBitSize,
  packModes,
  packType,
  packValue,
} from './format.ts';
import { ALU_NAMES, INTRINSIC_CODES, type IndexName, NARROW_SYSTEM_VALUES } from './opcodes.ts';

/** What the functions of one blob share. */
export interface WriteContext {
  readonly blob: BlobWriter;
  readonly argsSize: number;
  /** The numbers of variables, and of functions by name. */
  readonly objects: Map<Variable | string, number>;
  objectCount: number;
}

const ALU_CODES = new Map(ALU_NAMES.map((name, code) => [name, code]));
const FLOAT_OPS = new Set(
  [...ALU_OPS]
    .filter(([, { result, srcs }]) => [result, ...srcs].some(({ base }) => base === 'float'))
    .map(([op]) => op),
);
const NIR_TYPE_UINT = 4;

function aluCode(name: string): number {
  const code = ALU_CODES.get(name);
  if (code === undefined) throw new InternalError(`Mesa has no ALU opcode ${name}`);
  return code;
}

/** Writes the instructions of one function, and numbers their values. */
export class InstrWriter {
  /** The object number of each value, by id. */
  readonly numbers: Uint32Array;
  /** Mesa's instructions so far; one of ours can be several. */
  count = 0;
  private readonly context: WriteContext;
  private readonly blob: BlobWriter;
  /** The header that the next ALU instruction may share, where it is, and how many share it already. */
  private aluHeader = -1;
  private aluHeaderOffset = 0;
  private followers = 0;

  constructor(context: WriteContext, fn: NirFunction) {
    this.context = context;
    this.blob = context.blob;
    this.numbers = new Uint32Array(fn.idCount);
  }

  startBlock(): void {
    this.count = 0;
    this.aluHeader = -1;
  }

  header(word: number): void {
    this.aluHeaderOffset = this.blob.uint(word);
    this.aluHeader = -1;
    this.count++;
  }

  define(instr: Instr): void {
    this.numbers[instr.id] = this.context.objectCount++;
  }

  src(value: Instr): void {
    this.blob.uint(this.numbers[value.id] << 2);
  }

  /** Anything but a phi. */
  write(instr: Instr): void {
    const { op, info, attrs } = instr;
    if (info.alu || op === 'vec') this.alu(instr);
    else if (info.intrinsic) this.intrinsic(instr);
    else if (op === 'mov') this.swizzled('mov', instr, instr.srcs[0], attrs.component ?? 0);
    else if (op === 'load_const') this.constant(instr);
    else if (op === 'undef') this.header(INSTR.undef | (packBitSize(instr.bitSize) << 8));
    else if (op === 'deref_var') {
      this.header(INSTR.deref | (DEREF.variable << 4) | packValue(64, 1));
      this.blob.uint(this.context.objects.get(attrs.variable!)!);
    } else {
      this.header(INSTR.call);
      this.blob.uint(this.context.objects.get(attrs.callee!)!);
      for (const src of instr.srcs) this.src(src);
    }
    if (instr.bitSize) this.define(instr);
  }

  private constant({ bitSize, value, low, signedValue }: Instr): void {
    const header = INSTR.constant | (packBitSize(bitSize) << 8);
    const dropped = BigInt(bitSize - 19);
    if (bitSize < 32 || BigInt.asIntN(19, signedValue) === signedValue) {
      this.header(header | (PACKING.lowBits << 11) | (low << 13));
    } else if ((value >> dropped) << dropped === value) {
      this.header(header | (PACKING.highBits << 11) | (Number(value >> dropped) << 13));
    } else {
      this.header(header);
      this.blob.uint(low);
      if (bitSize === 64) this.blob.uint(Number(value >> 32n));
    }
  }

  private alu({ op, srcs, flags, bitSize, components }: Instr): void {
    const isShort = this.context.objectCount <= 0xffff;
    let header = (aluCode(op === 'vec' ? `vec${components}` : op) << ALU_FIELD.op) | packValue(bitSize, components);
    if (isShort) header |= 1 << ALU_FIELD.shortSrcs;
    if (!(flags & (FLAG.contract | FLAG.fastMath)) && FLOAT_OPS.has(op)) header |= 1 << ALU_FIELD.exact;
    if (flags & FLAG.noSignedWrap) header |= 1 << ALU_FIELD.noSignedWrap;
    if (flags & FLAG.noUnsignedWrap) header |= 1 << ALU_FIELD.noUnsignedWrap;

    if (header === this.aluHeader && this.followers < 3) {
      this.blob.patch(this.aluHeaderOffset, header | (++this.followers << ALU_FIELD.followers));
      this.count++;
    } else {
      this.header(header);
      this.aluHeader = header;
      this.followers = 0;
    }
    for (let i = 0; i < srcs.length; i++) {
      if (isShort) this.blob.uint(this.numbers[srcs[i].id], 2);
      else this.src(srcs[i]);
    }
  }

  /** An operation on `result.components` components of `vector` (at most 4), from `first` on. */
  private swizzled(op: string, result: Instr, vector: Instr, first: number): void {
    this.header((aluCode(op) << ALU_FIELD.op) | packValue(result.bitSize, result.components));
    // Two bits for each component beside the source; for a long vector, four bits for each in the next word.
    const bits = vector.components > 4 ? 4 : 2;
    let swizzle = 0;
    for (let i = 0; i < result.components; i++) swizzle |= (first + i) << (bits * i);
    this.blob.uint((this.numbers[vector.id] << 2) | (bits === 2 ? swizzle << 24 : 0));
    if (bits === 4) this.blob.uint(swizzle);
  }

  private intrinsic(instr: Instr): void {
    const { op, srcs, bitSize, components } = instr;
    const row = INTRINSIC_CODES[op as IntrinsicOp];
    if (!row) throw new InternalError(`${op} has no number in Mesa's format`);
    const numbers = srcs.map(({ id }) => this.numbers[id]);
    if (instr.info.space === 'pointer') this.castPointers(instr, numbers);
    const indices = (row.slice(1) as IndexName[]).map((name) => this.indexValue(name, instr));
    const largest = Math.max(0, ...indices);
    // Code 0 keeps the indices in the header, which we use when all are zero. The others are 1, 2 and 4 bytes each.
    const sizeCode = largest === 0 ? 0 : largest <= 0xff ? 1 : largest <= 0xffff ? 2 : 3;
    const isWidened = bitSize === 64 && NARROW_SYSTEM_VALUES.has(op);
    const value = bitSize ? packValue(isWidened ? 32 : bitSize, components) : 0;

    this.header(INSTR.intrinsic | (row[0] << 4) | (sizeCode << 14) | value);
    for (const number of numbers) this.blob.uint(number << 2);
    if (sizeCode) for (const index of indices) this.blob.uint(index, 1 << (sizeCode - 1));
    if (!isWidened) return;
    this.define(instr);
    this.swizzled('u2u64', instr, instr, 0);
  }

  private indexValue(name: IndexName, { attrs, srcs, bitSize, info }: Instr): number {
    switch (name) {
      case 'writeMask':
        return (1 << srcs[1 - info.intrinsic!.addressSrc].components) - 1;
      case 'alignMul':
        return attrs.alignMul ?? 1;
      case 'range':
        return this.context.argsSize;
      case 'destType':
        return NIR_TYPE_UINT | bitSize;
      case 'dstAccess':
      case 'srcAccess':
        return attrs.access ?? 0;
      case 'atomicOp':
        return ATOMIC_OPS.indexOf(attrs.atomicOp!);
      case 'reductionOp':
        return aluCode(attrs.reductionOp!);
      case 'memoryModes':
        return (attrs.mode ? [attrs.mode] : (attrs.memoryModes ?? [])).reduce((mask, mode) => mask | MODES[mode], 0);
      case 'clusterSize':
        return 0;
      default:
        return attrs[name] ?? 0;
    }
  }

  /** Our pointers are plain integers. Mesa wants a typed deref, so each access gets a cast of its own. */
  private castPointers(instr: Instr, numbers: number[]): void {
    const { op, attrs, srcs } = instr;
    if (op === 'memcpy_deref') {
      numbers[0] = this.cast(numbers[0], attrs, 8, 1);
      numbers[1] = this.cast(numbers[1], { mode: attrs.srcMode, alignMul: attrs.srcAlignMul }, 8, 1);
    } else if (op === 'deref_mode_is') {
      numbers[0] = this.cast(numbers[0], { mode: 'mem_generic' }, 8, 1);
    } else {
      const { bitSize, components } = instr.bitSize ? instr : srcs[1];
      numbers[0] = this.cast(numbers[0], attrs, bitSize, components);
    }
  }

  private cast(pointer: number, attrs: Attrs, bitSize: number, components: number): number {
    const { mode = 'mem_generic', alignMul = 1, alignOffset = 0 } = attrs;
    // Mesa keeps a cast that states an alignment, and then cannot turn its caller's variable into SSA values.
    const isImplied = mode === 'function_temp' && alignmentOf(attrs) * 8 >= bitSize;
    this.header(INSTR.deref | (DEREF.cast << 4) | (packModes(MODES[mode]) << 8) | packValue(64, 1));
    const arrayStride = 0;
    for (const word of [pointer << 2, arrayStride, isImplied ? 0 : alignMul, isImplied ? 0 : alignOffset])
      this.blob.uint(word);
    this.blob.uint(packType(bitSize, components));
    return this.context.objectCount++;
  }
}
