/**
 * An access that can only lie in one argument's buffer goes through that buffer's surface, with a 32-bit offset in
 * place of its address. That saves the carries of 64-bit arithmetic, and half of each message's addresses.
 *
 * Offsets count from `load_buffer_start`, the pointer's own place in the surface. While that stands, no two buffers'
 * addresses share a base, so passes that compare addresses need not know of surfaces.
 */

import type { Target } from '../../hardware/targets.ts';
import type { Builder } from '../../nir/builder.ts';
import { FLAG, type Instr, isVolatile } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction } from '../../nir/shader.ts';
import { forEachBlock, forEachInstr } from '../../nir/walk.ts';
import type { BufferSurfaces } from '../launch-abi.ts';
import { argumentOffsetOf, findPointerOrigins, isBufferOrigin, type Origin } from './pointer-origins.ts';

const PLAIN_ACCESSES = new Set<string>([
  'load_global',
  'load_global_constant',
  'store_global',
  'load_global_block_intel',
]);
const ATOMICS = new Set<string>(['global_atomic', 'global_atomic_swap']);
const IDS = new Set<string>([
  'load_global_invocation_id',
  'load_local_invocation_id',
  'load_workgroup_id',
  'load_workgroup_size',
  'load_num_workgroups',
  'load_global_size',
]);
const MAX_DEPTH = 16;

/** The data ports store a block at a multiple of 16 bytes from the surface's start, and that may be any dword. */
function canUseSurface(instr: Instr, { port }: Target): boolean {
  const isPlain = PLAIN_ACCESSES.has(instr.op) || (instr.op === 'store_global_block_intel' && port.hasScalarBlocks);
  return isPlain ? !isVolatile(instr) : ATOMICS.has(instr.op) && instr.bitSize === 32;
}

/** Whether a pointer is never before its argument, or an index never negative. No launch has 2^31 items on an axis. */
function neverGoesBack(value: Instr, isBase: (value: Instr) => boolean, assumed: Set<Instr>, depth = 0): boolean {
  const { op, srcs, flags, bitSize } = value;
  const all = (values: Instr[]): boolean =>
    depth < MAX_DEPTH && values.every((src) => neverGoesBack(src, isBase, assumed, depth + 1));
  if (value.isConst) return value.signedValue >= 0n;
  if (assumed.has(value) || IDS.has(op) || op === 'u2u64' || isBase(value)) return true;
  if (op === 'u2u32') return srcs[0].bitSize < 32 || IDS.has((srcs[0].op === 'mov' ? srcs[0].srcs[0] : srcs[0]).op);
  assumed.add(value); // If that is wrong, so is the whole answer.
  if (op === 'mov' || op === 'i2i64' || op === 'phi') return all(srcs);
  // An offset that is really used is small, so 64 bits do not wrap.
  const cannotWrap = bitSize === 64 || (flags & FLAG.noSignedWrap) !== 0;
  return (op === 'iadd' || op === 'imul' || op === 'ishl') && cannotWrap && all(srcs);
}

/** Gives each pointer into a bound buffer an offset beside it. Those that nothing uses are dead code. */
class Offsets {
  private readonly offsets = new Map<Instr, Instr>();
  private readonly originOf: (value: Instr) => Origin;
  private readonly surfaces: ReadonlyMap<Origin, number>;

  constructor(originOf: (value: Instr) => Origin, surfaces: ReadonlyMap<Origin, number>) {
    this.originOf = originOf;
    this.surfaces = surfaces;
  }

  surfaceOf(pointer: Instr): number | undefined {
    return this.surfaces.get(this.originOf(pointer));
  }

  of(fn: NirFunction, pointer: Instr): Instr {
    return this.offsets.get(pointer) ?? fn.undef(32);
  }

  addPhis(fn: NirFunction): Instr[] {
    const pointers: Instr[] = [];
    forEachBlock(fn.body, ({ phis }) => {
      for (const phi of phis.filter((each) => this.surfaceOf(each) !== undefined)) {
        pointers.push(phi);
        this.offsets.set(phi, phis[phis.push(fn.create('phi', [], 32)) - 1]);
      }
    });
    return pointers;
  }

  add(b: Builder, pointer: Instr): void {
    const { op, srcs } = pointer;
    const surface = this.surfaceOf(pointer);
    if (surface === undefined) return;
    const narrow = (src: Instr): Instr => (src.bitSize === 1 ? src : (this.offsets.get(src) ?? b.u2u(src, 32)));
    const offset =
      op === 'load_kernel_input'
        ? b.intrinsic('load_buffer_start', [], { surface }, 32)
        : b.alu(op as 'iadd' | 'isub' | 'bcsel', ...srcs.map(narrow));
    this.offsets.set(pointer, offset);
  }
}

export function optBufferOffsets(fn: NirFunction, buffers: BufferSurfaces, target: Target): boolean {
  const hasSurfaceForm = (instr: Instr): boolean => canUseSurface(instr, target);
  const originOf = findPointerOrigins(fn, (offset) => buffers.isPointer(offset));
  const addressOf = ({ srcs, info }: Instr): Instr => srcs[info.intrinsic!.addressSrc];
  const isBase = (value: Instr): boolean => argumentOffsetOf(value) === originOf(value);
  const goesBack = new Map<Origin, boolean>();
  forEachInstr(fn.body, (instr) => {
    const origin = hasSurfaceForm(instr) ? originOf(addressOf(instr)) : -1;
    if (isBufferOrigin(origin) && !goesBack.get(origin))
      goesBack.set(origin, !neverGoesBack(addressOf(instr), isBase, new Set()));
  });
  const surfaces = new Map<Origin, number>();
  for (const [origin, mayGoBack] of goesBack) {
    const surface = buffers.bind(origin, mayGoBack);
    if (surface !== undefined) surfaces.set(origin, surface);
  }
  if (surfaces.size === 0) return false;

  const offsets = new Offsets(originOf, surfaces);
  const phis = offsets.addPhis(fn);
  rewrite(fn, (b, instr) => {
    offsets.add(b, instr);
    const surface = hasSurfaceForm(instr) ? offsets.surfaceOf(addressOf(instr)) : undefined;
    if (surface === undefined) return undefined;
    instr.srcs[instr.info.intrinsic!.addressSrc] = offsets.of(fn, addressOf(instr));
    instr.attrs = { ...instr.attrs, surface };
    return instr;
  });
  for (const phi of phis) offsets.of(fn, phi).srcs = phi.srcs.map((src) => offsets.of(fn, src));
  return true;
}

/** Runs once nothing compares addresses any more. */
export function lowerBufferStarts(fn: NirFunction, buffers: BufferSurfaces): boolean {
  return rewrite(fn, (b, { op, attrs }) =>
    op === 'load_buffer_start' ? buffers.loadStart(b, attrs.surface!) : undefined,
  );
}
