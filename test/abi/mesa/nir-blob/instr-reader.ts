import {
  ALU_FIELD,
  ATOMIC_OPS,
  DEREF,
  INSTR,
  JUMP_BREAK,
  MODES,
  PACKING,
  packModes,
  VALUE_LENGTHS,
} from '../../../../src/abi/mesa/nir-blob/format.ts';
import { ALU_NAMES, INTRINSIC_CODES, type IndexName } from '../../../../src/abi/mesa/nir-blob/opcodes.ts';
import { ALU_OPS, type AluOp, isAluOp } from '../../../../src/nir/alu-ops.ts';
import type { Builder } from '../../../../src/nir/builder.ts';
import { type Attrs, FLAG, Instr, type MemoryMode, type Variable } from '../../../../src/nir/instr.ts';
import { INTRINSICS, type IntrinsicOp } from '../../../../src/nir/intrinsics.ts';
import { type Block, NirFunction } from '../../../../src/nir/shader.ts';
import { unsupported } from '../../../../src/support/errors.ts';
import { type BlobReader, invalidBlob } from './blob-reader.ts';
import { modesIn } from './read-variable.ts';

/** Our NIR has no cast instruction: what a cast says goes into the attributes of the accesses that use it. */
class Cast {
  readonly pointer: Instr;
  readonly attrs: Attrs;

  constructor(pointer: Instr, attrs: Attrs) {
    this.pointer = pointer;
    this.attrs = attrs;
  }
}

export type BlobObject = Variable | NirFunction | Block | Instr | Cast;

const INTRINSIC_NAMES = new Map(Object.entries(INTRINSIC_CODES).map(([name, [code]]) => [code, name as IntrinsicOp]));

const field = (word: number, low: number, bits: number): number => (word >>> low) & ((1 << bits) - 1);

function unpackBitSize(code: number): number {
  if (code < 4 && code !== 1) throw invalidBlob('a value has a width that NIR lacks');
  return 1 << (code - 1);
}

export function unpackValue(header: number): [bitSize: number, components: number] {
  const components = VALUE_LENGTHS[field(header, 25, 3)];
  if (!components) throw invalidBlob('a vector has a length that kernels lack');
  return [unpackBitSize(field(header, 28, 3)), components];
}

/** Reads instructions into our normal form, which splits vector ALU operations and constants into scalars. */
export class InstrReader {
  private readonly blob: BlobReader;
  private readonly objects: BlobObject[];
  private readonly b: Builder;
  /** Objects below this number are variables and functions, or belong to other functions. */
  private readonly firstValue: number;

  constructor(blob: BlobReader, objects: BlobObject[], b: Builder) {
    this.blob = blob;
    this.objects = objects;
    this.b = b;
    this.firstValue = objects.length;
  }

  value(number: number): Instr {
    const object = number >= this.firstValue && this.objects[number];
    if (object instanceof Cast) return object.pointer;
    if (!(object instanceof Instr)) throw invalidBlob(`object ${number} is not a value of this function`);
    return object;
  }

  src(): Instr {
    return this.value(field(this.blob.uint(), 2, 20));
  }

  /** Reads what follows any header but a phi's, and returns how many of Mesa's instructions that was. */
  read(header: number): number {
    const { b, objects } = this;
    const type = header & 15;
    if (type === INSTR.alu) {
      const count = 1 + field(header, ALU_FIELD.followers, 2);
      for (let i = 0; i < count; i++) objects.push(this.alu(header));
      return count;
    }
    if (type === INSTR.constant || type === INSTR.undef) objects.push(this.constant(header));
    else if (type === INSTR.deref) objects.push(this.deref(header));
    else if (type === INSTR.intrinsic) this.intrinsic(header);
    else if (type === INSTR.call) this.call();
    else if (type === INSTR.jump && field(header, 4, 2) === JUMP_BREAK) b.block.breaks = true;
    else throw unsupported('a serialized instruction that kernels do not have, or a jump other than break');
    return 1;
  }

  private call(): void {
    const callee = this.objects[this.blob.uint()];
    if (!(callee instanceof NirFunction)) throw invalidBlob('a call names no function');
    this.b.call(
      callee.name,
      callee.params.map(() => this.src()),
    );
  }

  private constant(header: number): Instr {
    const { b, blob } = this;
    const bitSize = unpackBitSize(field(header, 8, 3));
    const components = field(header, 4, 4) + 1;
    if ((header & 15) === INSTR.undef) return b.undef(bitSize, components);
    const packing = field(header, 11, 2);
    if (packing === PACKING.lowBits) return b.int(header >> 13, bitSize);
    if (packing === PACKING.highBits) return b.int(BigInt(header >>> 13) << BigInt(bitSize - 19), bitSize);
    const readScalar = (): number | bigint =>
      bitSize === 64 ? blob.struct(8).getBigUint64(0, true) : blob.uint(Math.ceil(bitSize / 8));
    return b.vec(Array.from({ length: components }, () => b.int(readScalar(), bitSize)));
  }

  private alu(header: number): Instr {
    const { b } = this;
    const [bitSize, components] = unpackValue(header);
    // `amul` is Mesa's multiply for addresses, which a driver may narrow.
    const name = ALU_NAMES[field(header, ALU_FIELD.op, 9)]?.replace(/^amul$/, 'imul');
    if (name === 'mov') return b.vec(this.aluSrc(header, 0, components));
    if (name === `vec${components}`)
      return b.vec(Array.from({ length: components }, (_, i) => this.aluSrc(header, i, 1)[0]));
    if (!isAluOp(name)) throw unsupported(`the serialized ALU opcode ${name ?? field(header, ALU_FIELD.op, 9)}`);

    const types = ALU_OPS.get(name)!.srcs;
    const srcs = types.map((_, i) => this.aluSrc(header, i, components));
    const flags =
      (!field(header, ALU_FIELD.exact, 1) && types[0].base === 'float' ? FLAG.contract : 0) |
      (field(header, ALU_FIELD.noSignedWrap, 1) && FLAG.noSignedWrap) |
      (field(header, ALU_FIELD.noUnsignedWrap, 1) && FLAG.noUnsignedWrap);
    return b.vec(
      srcs[0].map((_, c) =>
        Object.assign(
          b.emit(
            name,
            srcs.map((src) => src[c]),
            bitSize,
          ),
          { flags },
        ),
      ),
    );
  }

  /** The `count` scalars that a source's swizzle selects. */
  private aluSrc(header: number, position: number, count: number): Instr[] {
    const isShort = field(header, ALU_FIELD.shortSrcs, 1);
    const word = this.blob.uint(isShort ? 2 : 4);
    const vector = this.value(isShort ? word : field(word, 2, 20));
    let nibbles = 0;
    return Array.from({ length: count }, (_, i) => {
      let component: number;
      if (isShort) component = i === 0 && position < 2 ? field(header, ALU_FIELD.swizzles + 2 * position, 2) : i;
      else if (count <= 4 && vector.components <= 4) component = field(word, 24 + 2 * i, 2);
      else {
        if (i % 8 === 0) nibbles = this.blob.uint();
        component = field(nibbles, 4 * (i % 8), 4);
      }
      if (component >= vector.components) throw invalidBlob('a swizzle is out of range');
      return this.b.channel(vector, component);
    });
  }

  private deref(header: number): Instr | Cast {
    const { blob } = this;
    if (field(header, 4, 3) === DEREF.variable) {
      const variable = this.objects[field(header, 8, 16) || blob.uint()];
      if (!variable || !('sizeBytes' in variable)) throw invalidBlob('a deref names no variable');
      return this.b.addressOf(variable);
    }
    const mode = (Object.keys(MODES) as MemoryMode[]).find((each) => packModes(MODES[each]) === field(header, 8, 5));
    if (field(header, 4, 4) !== DEREF.cast || !mode) throw unsupported('a serialized deref that is not a plain cast');
    const pointer = this.src();
    const [_stride, alignMul, alignOffset, _type] = [blob.uint(), blob.uint(), blob.uint(), blob.uint()];
    return new Cast(pointer, { mode, ...(alignMul && { alignMul }), ...(alignOffset && { alignOffset }) });
  }

  private intrinsic(header: number): void {
    const { b, blob, objects } = this;
    const op = INTRINSIC_NAMES.get(field(header, 4, 10));
    if (!op) throw unsupported(`the serialized intrinsic ${field(header, 4, 10)}`);
    const { srcCount, result, addressSrc } = INTRINSICS.get(op)!;
    const numbers = Array.from({ length: srcCount }, () => field(blob.uint(), 2, 20));
    const srcs = numbers.map((number) => this.value(number));
    const indices = this.indices(header, INTRINSIC_CODES[op]!.slice(1) as IndexName[]);
    const [bitSize, components] = result === 'none' ? [0, 1] : unpackValue(header);

    let attrs = attrsOf(indices);
    if (op === 'deref_mode_is') attrs = { mode: attrs.memoryModes?.[0] };
    else if (op.includes('deref')) {
      const [to, from] = numbers
        .map((number) => objects[number])
        .map((each) => (each instanceof Cast ? each.attrs : {}));
      attrs = {
        ...to,
        alignMul: to.alignMul ?? Math.ceil((op === 'memcpy_deref' ? 8 : bitSize || srcs[1].bitSize) / 8),
        ...attrs,
      };
      if (op === 'memcpy_deref') attrs = { ...attrs, srcMode: from.mode, srcAlignMul: from.alignMul ?? 1 };
    }
    if (attrs.base && op.includes('shared')) throw unsupported('a serialized base for shared memory');
    if (indices.writeMask !== undefined) srcs[1 - addressSrc] = this.written(srcs[1 - addressSrc], indices.writeMask);
    const instr = b.intrinsic(op, srcs, attrs, bitSize, components);
    if (bitSize) objects.push(instr);
  }

  private indices(header: number, names: IndexName[]): Partial<Record<IndexName, number>> {
    const sizeCode = field(header, 14, 2);
    const bits = Math.floor(8 / names.length);
    const read = (i: number): number =>
      sizeCode ? this.blob.uint(1 << (sizeCode - 1)) : field(header, 16 + i * bits, bits);
    return Object.fromEntries(names.map((name, i) => [name, read(i)]));
  }

  /** Our stores have no write mask, so they take only the components that it keeps. */
  private written(value: Instr, mask: number): Instr {
    const count = Math.log2(mask + 1);
    if (count === value.components) return value;
    if (!Number.isInteger(count) || count === 0 || count > value.components)
      throw unsupported('a serialized write mask with gaps');
    return this.b.vec(this.b.channels(value).slice(0, count));
  }
}

function attrsOf(indices: Partial<Record<IndexName, number>>): Attrs {
  const {
    writeMask,
    range,
    destType,
    srcAccess,
    dstAccess,
    clusterSize,
    atomicOp,
    reductionOp,
    memoryModes,
    ...numbers
  } = indices;
  if (clusterSize) throw unsupported('a serialized clustered reduction');
  if (atomicOp !== undefined && !ATOMIC_OPS[atomicOp]) throw unsupported(`the serialized atomic operation ${atomicOp}`);
  if (reductionOp !== undefined && !isAluOp(ALU_NAMES[reductionOp])) throw invalidBlob('a reduction has no operation');
  return {
    ...Object.fromEntries(Object.entries(numbers).filter(([, value]) => value !== 0)),
    ...(dstAccess && { access: dstAccess }),
    ...(atomicOp !== undefined && { atomicOp: ATOMIC_OPS[atomicOp] }),
    ...(reductionOp !== undefined && { reductionOp: ALU_NAMES[reductionOp] as AluOp }),
    ...(memoryModes && { memoryModes: modesIn(memoryModes) }),
  };
}
