/** Ids and sizes, from what the launch ABI supplies: system values, the group's id, and local ids or the thread's index. */

import { divideSmall } from '../../middle/lower/lower-division.ts';
import type { Builder } from '../../nir/builder.ts';
import { FLAG, type Instr } from '../../nir/instr.ts';
import type { ShaderInfo } from '../../nir/shader.ts';
import type { ThreadSetup } from '../launch-abi.ts';

export const AXES: readonly number[] = [0, 1, 2];

const TILE_WIDTH = 4;
const LEAST_TILE_HEIGHT = 4;

/**
 * The size from which ids can be derived as constants, or zeros. A ragged group is smaller than the kernel requires,
 * which changes the ids of its work-items unless they all stand in one line.
 */
export function constantIdSize({ workgroupSize, allowsRaggedGroups }: ShaderInfo): readonly number[] {
  return allowsRaggedGroups && workgroupSize.filter((length) => length > 1).length > 1 ? [0, 0, 0] : workgroupSize;
}

export class WorkItemIds {
  private readonly b: Builder;
  private readonly info: ShaderInfo;
  private readonly size: readonly number[];
  private readonly simd: number;
  private readonly setup: ThreadSetup;

  constructor(b: Builder, info: ShaderInfo, setup: ThreadSetup) {
    this.b = b;
    this.info = info;
    this.size = constantIdSize(info);
    this.simd = setup.simd;
    this.setup = setup;
  }

  thread(): Instr {
    const { b, setup } = this;
    if (setup.givesThreadIndex) return b.intrinsic('load_subgroup_id', [], undefined, 32);
    const [x, y, z] = AXES.map((axis) => this.firstGivenId(axis));
    const across = setup.mayTileLocalIds ? b.alu('imul', x, this.tileHeight(x, y)) : x;
    return b.alu('udiv', this.linearId([across, y, z]), this.simd);
  }

  private firstGivenId(axis: number, lane = 0): Instr {
    if (this.info.workgroupSize[axis] === 1) return this.b.int(0);
    return this.b.intrinsic('load_first_local_id', [], { component: axis, base: lane }, 32);
  }

  /**
   * The rows in the band of tiles whose first id is (x, y), or 1 if ids run row by row. A tile's second row starts
   * with the same x; without tiles that happens only where x is 0.
   */
  private tileHeight(x: Instr, y: Instr): Instr {
    const { b, simd } = this;
    const width = Math.min(TILE_WIDTH, simd / LEAST_TILE_HEIGHT);
    const height = b.alu('umin', b.alu('isub', this.localSize(1), y), simd / width);
    return b.alu('bcsel', b.alu('ieq', this.firstGivenId(0, width), x), height, 1);
  }

  private linearId(ids: Instr[]): Instr {
    const { b } = this;
    return AXES.reduceRight(
      (index, axis) => b.alu('iadd', b.alu('imul', index, this.localSize(axis)), ids[axis]),
      b.int(0),
    );
  }

  private lane(): Instr {
    return this.b.intrinsic('load_subgroup_invocation', [], undefined, 32);
  }

  localSize(axis: number): Instr {
    const { b, info } = this;
    const required = info.workgroupSize[axis];
    const isConstant = info.allowsRaggedGroups ? required === 1 : required > 0;
    return isConstant ? b.int(required) : this.setup.loadSystemValue(b, 'localSize', axis);
  }

  enqueuedSize(axis: number): Instr {
    const { b, info } = this;
    if (!info.allowsRaggedGroups) return this.localSize(axis);
    const required = info.workgroupSize[axis];
    return required ? b.int(required) : this.setup.loadRaggedValue!(b, 'enqueuedLocalSize', axis);
  }

  globalSize(axis: number, bitSize: number): Instr {
    const { b } = this;
    if (this.setup.loadRaggedValue) return b.u2u(this.setup.loadRaggedValue(b, 'globalSize', axis), bitSize);
    return b.alu('imul', b.u2u(this.groupCount(axis), bitSize), b.u2u(this.localSize(axis), bitSize));
  }

  threadCount(): Instr {
    const { b, simd } = this;
    const items = AXES.map((axis) => this.localSize(axis)).reduce((product, size) => b.alu('imul', product, size));
    return b.alu('udiv', b.alu('iadd', items, simd - 1), simd);
  }

  localIndex(): Instr {
    if (this.setup.givesLocalIds) return this.linearId(AXES.map((axis) => this.localId(axis)));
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
    if (this.info.workgroupSize[axis] === 1) return [b.int(0), b.int(0)];
    const stride = size.slice(0, axis).reduce((product, length) => product * length, 1);
    if (this.setup.givesLocalIds) {
      const isShared = stride > 0 && stride % simd === 0 && !this.setup.mayTileLocalIds;
      if (isShared) return [this.firstGivenId(axis), b.int(0)];
      return [b.int(0), b.intrinsic('load_given_local_id', [], { component: axis }, 32)];
    }
    if (!size[0]) return [b.int(0), this.variableLocalId(axis)];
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
    return this.setup.loadSystemValue(this.b, 'groupCount', axis);
  }

  globalOffset(axis: number): Instr {
    return this.setup.loadSystemValue(this.b, 'globalOffset', axis);
  }

  globalId(axis: number, offset: Instr, bitSize: number): Instr {
    const { b } = this;
    const wide = (value: Instr): Instr => b.u2u(value, bitSize);
    const [shared, own] = this.localIdParts(axis);
    const groupStart = b.alu('imul', wide(this.groupId(axis)), wide(this.enqueuedSize(axis)));
    const start = b.alu('iadd', b.alu('iadd', groupStart, wide(shared)), wide(offset));
    const id = b.alu('iadd', wide(own), start);
    // This lets a 64-bit address keep the lane's part apart.
    if (id.srcs.includes(start)) id.flags |= FLAG.noUnsignedWrap;
    return id;
  }

  globalIndex(bitSize: number): Instr {
    const { b } = this;
    return AXES.reduceRight(
      (index, axis) => {
        const size = this.globalSize(axis, bitSize);
        return b.alu('iadd', b.alu('imul', index, size), this.globalId(axis, b.int(0), bitSize));
      },
      b.int(0, bitSize),
    );
  }
}
