/** Derives ids, sizes and arguments from what the launch ABI supplies: push data, the group id and the thread's index. */

import { PUSH, RELOC } from '../../kernel/abi.ts';
import { divideSmall } from '../../middle/lower/lower-division.ts';
import { type Piece, readPieces } from '../../middle/memory/byte-pieces.ts';
import { rewriteSimplified } from '../../middle/opt/simplifier.ts';
import { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';
import { Block, firstBlock, type NirFunction, type Shader, type ShaderInfo } from '../../nir/shader.ts';
import { alignUp } from '../../support/align-up.ts';

const AXES = [0, 1, 2];

function loadPush(b: Builder, offset: number, bitSize = 32, components = 1): Instr {
  const pieces: Piece[] = [];
  for (let base = offset & ~3; base < offset + (bitSize / 8) * components; base += 4) {
    pieces.push({ offset: base, value: b.intrinsic('load_uniform', [b.int(0)], { base }, 32) });
  }
  return readPieces(b, pieces, offset, bitSize, components);
}

class SystemValues {
  private readonly b: Builder;
  private readonly size: readonly number[];
  private readonly simd: number;

  constructor(b: Builder, { workgroupSize, subgroupSize }: ShaderInfo) {
    this.b = b;
    this.size = workgroupSize;
    this.simd = subgroupSize;
  }

  private thread(): Instr {
    return this.b.intrinsic('load_subgroup_id', [], undefined, 32);
  }

  private lane(): Instr {
    return this.b.intrinsic('load_subgroup_invocation', [], undefined, 32);
  }

  localSize(axis: number): Instr {
    const { b, size } = this;
    return size[axis] ? b.int(size[axis]) : b.u2u(loadPush(b, PUSH.localSize + axis * 2, 16), 32);
  }

  threadCount(): Instr {
    const { b, simd } = this;
    const items = AXES.map((axis) => this.localSize(axis)).reduce((product, size) => b.alu('imul', product, size));
    return b.alu('udiv', b.alu('iadd', items, simd - 1), simd);
  }

  localIndex(): Instr {
    return this.b.alu('iadd', this.lane(), this.b.alu('imul', this.thread(), this.simd));
  }

  /** The local index divided by `stride`, as a part that all lanes share and a part for the lane. */
  private indexOver(stride: number): [Instr, Instr] {
    const { b, simd } = this;
    if (stride % simd === 0) return [b.alu('udiv', this.thread(), stride / simd), b.int(0)];
    if (simd % stride === 0) return [b.alu('imul', this.thread(), simd / stride), b.alu('udiv', this.lane(), stride)];
    return [b.int(0), b.alu('udiv', this.localIndex(), stride)];
  }

  /** The local id as [uniform part, lane part], which lets the uniform part join other uniform terms. */
  private localIdParts(axis: number): [Instr, Instr] {
    const { b, size, simd } = this;
    if (!size[0]) return [b.int(0), this.variableLocalId(axis)];
    if (size[axis] === 1) return [b.int(0), b.int(0)];
    const stride = size.slice(0, axis).reduce((product, length) => product * length, 1);
    const [shared, own] = this.indexOver(stride);
    if (size.slice(axis + 1).every((length) => length === 1)) return [shared, own];
    // Where each thread lies within one row, the row's end never falls between its lanes.
    const staysInRow = (stride * size[axis]) % simd === 0 && (stride % simd === 0 || simd % stride === 0);
    if (staysInRow) return [b.alu('umod', shared, size[axis]), own];
    return [b.int(0), b.alu('umod', b.alu('iadd', shared, own), size[axis])];
  }

  private variableLocalId(axis: number): Instr {
    const { b } = this;
    let rest = this.localIndex();
    for (let below = 0; below < axis; below++) rest = divideSmall(b, rest, this.localSize(below));
    const size = this.localSize(axis);
    const id = axis === 2 ? rest : b.alu('isub', rest, b.alu('imul', divideSmall(b, rest, size), size));
    // Changes nothing, but shows range analysis that the id is small; the back end reads the low word for free.
    return b.alu('extract_u16', id, 0);
  }

  localId(axis: number): Instr {
    return this.b.alu('iadd', ...this.localIdParts(axis));
  }

  groupId(axis: number): Instr {
    return this.b.channel(this.b.intrinsic('load_workgroup_id', [], undefined, 32, 3), axis);
  }

  groupCount(axis: number): Instr {
    return loadPush(this.b, PUSH.groupCounts + axis * 4);
  }

  globalOffset(axis: number): Instr {
    return loadPush(this.b, PUSH.globalOffset + axis * 4);
  }

  globalId(axis: number, offset: Instr, bitSize: number): Instr {
    const { b } = this;
    const wide = (value: Instr): Instr => b.u2u(value, bitSize);
    const [shared, own] = this.localIdParts(axis);
    const groupStart = b.alu('imul', wide(this.groupId(axis)), wide(this.localSize(axis)));
    return b.alu('iadd', wide(own), b.alu('iadd', b.alu('iadd', groupStart, wide(shared)), wide(offset)));
  }

  globalIndex(bitSize: number): Instr {
    const { b } = this;
    return AXES.reduceRight(
      (index, axis) => {
        const size = b.alu('imul', b.u2u(this.groupCount(axis), bitSize), b.u2u(this.localSize(axis), bitSize));
        return b.alu('iadd', b.alu('imul', index, size), this.globalId(axis, b.int(0), bitSize));
      },
      b.int(0, bitSize),
    );
  }
}

function lowerSystemValue(b: Builder, { op, bitSize, components }: Instr, info: ShaderInfo): Instr | undefined {
  const values = new SystemValues(b, info);
  const each = (value: (axis: number) => Instr): Instr =>
    b.vec(AXES.slice(0, components).map((axis) => b.u2u(value(axis), bitSize)));
  switch (op) {
    case 'load_work_dim':
      return each(() => loadPush(b, PUSH.workDim, 16));
    case 'load_workgroup_id':
      return bitSize === 32 ? undefined : each((axis) => values.groupId(axis));
    case 'load_workgroup_size':
      return each((axis) => values.localSize(axis));
    case 'load_num_workgroups':
      return each((axis) => values.groupCount(axis));
    case 'load_base_global_invocation_id':
      return each((axis) => values.globalOffset(axis));
    case 'load_global_invocation_id':
      return each((axis) => values.globalId(axis, values.globalOffset(axis), bitSize));
    case 'load_global_invocation_index':
      return values.globalIndex(bitSize);
    case 'load_local_invocation_id':
      return each((axis) => values.localId(axis));
    case 'load_local_invocation_index':
      return each(() => values.localIndex());
    case 'load_num_subgroups':
      return each(() => values.threadCount());
    case 'load_subgroup_size':
      return b.int(info.subgroupSize, bitSize);
    case 'load_constant_base_ptr': {
      const half = (paramIdx: number): Instr => b.intrinsic('load_reloc_const_intel', [], { paramIdx }, 32);
      return b.alu('pack_64_2x32_split', half(RELOC.constDataLow), half(RELOC.constDataHigh));
    }
    default:
      return undefined;
  }
}

/** Push data lives in registers, which cannot be indexed; returns the scratch offset of a copy of the arguments. */
function copyArgsToScratch(fn: NirFunction, info: ShaderInfo, prologue: Block): number {
  const b = new Builder(fn, [prologue]);
  const start = alignUp(info.scratchSize, 128);
  for (let at = 0; at < info.argsSize; at += 4) {
    b.intrinsic('store_scratch', [loadPush(b, PUSH.args + at), b.int(start + at)], { alignMul: 4 });
  }
  info.scratchSize = start + alignUp(info.argsSize, 4);
  return start;
}

/** `info.subgroupSize` must hold the chosen SIMD width. */
export function lowerSystemValues(fn: NirFunction, shader: Shader): boolean {
  const { info } = shader;
  const prologue = new Block();
  let argsInScratch: number | undefined;
  const changed = rewriteSimplified(fn, shader, (b, instr) => {
    if (!instr.info.intrinsic) return b.simplify(instr);
    if (instr.op !== 'load_kernel_input') return instr.srcs.length ? undefined : lowerSystemValue(b, instr, info);
    const { srcs, attrs, bitSize, components } = instr;
    const { base = 0, alignMul, alignOffset } = attrs;
    // An offset past the arguments, which only dead code can have, must not name a register.
    if (srcs[0].isFloating && base + srcs[0].low >= info.argsSize) return b.undef(bitSize, components);
    if (srcs[0].isFloating) return loadPush(b, PUSH.args + base + srcs[0].low, bitSize, components);
    argsInScratch ??= copyArgsToScratch(fn, info, prologue);
    return b.intrinsic(
      'load_scratch',
      [b.addOffset(srcs[0], argsInScratch + base)],
      { alignMul, alignOffset },
      bitSize,
      components,
    );
  });
  firstBlock(fn.body).instrs = prologue.instrs.concat(firstBlock(fn.body).instrs);
  return changed;
}
