/**
 * Takes image operations to those that one message does: on a constant image and sampler, sampling only at float
 * coordinates, and with queries read from the payload.
 *
 * The sampler has two quirks, both at the border of `CLK_ADDRESS_CLAMP`, which IGC's built-ins work around in the same
 * way. It rounds a coordinate just below zero to the first texel, and its border colour is wrong for integer formats.
 */

import type { Addressing, ImageType, Sampler } from '../../../kernel/image.ts';
import type { Builder } from '../../../nir/builder.ts';
import { IMAGE_EXTENTS } from '../../../nir/image-shapes.ts';
import type { ImageQuery, Instr } from '../../../nir/instr.ts';
import { rewrite } from '../../../nir/rewrite.ts';
import type { NirFunction, Shader, ShaderInfo } from '../../../nir/shader.ts';
import { forEachInstr } from '../../../nir/walk.ts';
import { badInput } from '../../../support/errors.ts';
import type { ZeQueryArgType } from '../ze-info.ts';
import { runtimeValue } from './runtime-value.ts';

const QUERIES: Record<ImageQuery, ZeQueryArgType> = {
  width: 'image_width',
  height: 'image_height',
  depth: 'image_depth',
  layers: 'image_array_size',
  order: 'image_channel_order',
  type: 'image_channel_data_type',
};

/** The values of `sampler_address`. */
const ADDRESS_MODES = { clamp: 1, clampToEdge: 2 } satisfies Partial<Record<Addressing, number>>;

type Build = () => Instr[];

/** Builds only the side that is taken, if that is known. */
function choose(b: Builder, condition: Instr, ifTrue: Build, ifFalse: Build): Instr[] {
  return condition.isConst ? (condition.low ? ifTrue : ifFalse)() : b.ifElse(condition, ifTrue, ifFalse);
}

/** An image or a sampler that is chosen at run time gets a branch for each that it may be. */
function withConstant(b: Builder, handle: Instr, candidates: number[], build: (index: number) => Instr[]): Instr[] {
  const [index, ...rest] = handle.isConst ? candidates.filter((each) => each === handle.low) : candidates;
  if (index === undefined) throw badInput('this image or sampler is none that the kernel has', b.position);
  if (rest.length === 0) return build(index);
  return b.ifElse(
    b.alu('ieq', handle, index),
    () => build(index),
    () => withConstant(b, handle, rest, build),
  );
}

/** What the code needs to know of a sampler, as Booleans. They are constants unless it is an argument. */
class SamplerFacts {
  private readonly b: Builder;
  private readonly sampler: { argIndex: number } | Sampler;

  constructor(b: Builder, sampler: ShaderInfo['samplers'][number]) {
    this.b = b;
    this.sampler = sampler;
  }

  addresses(mode: keyof typeof ADDRESS_MODES): Instr {
    const { b, sampler } = this;
    if (!('argIndex' in sampler)) return b.bool(sampler.addressing === mode);
    return b.alu('ieq', b.alu('iand', runtimeValue(b, 'sampler_address', sampler.argIndex), 7), ADDRESS_MODES[mode]);
  }

  isNormalized(): Instr {
    return this.flag('sampler_normalized', ({ normalized }) => normalized);
  }

  roundsIntoImage(): Instr {
    return this.flag('sampler_snap_wa', ({ addressing, filter }) => addressing === 'clamp' && filter === 'nearest');
  }

  private flag(item: ZeQueryArgType, ofConstant: (sampler: Sampler) => boolean): Instr {
    const { b, sampler } = this;
    return 'argIndex' in sampler
      ? b.alu('ine', runtimeValue(b, item, sampler.argIndex), 0)
      : b.bool(ofConstant(sampler));
  }
}

/** One operation, on the image at `index`. */
class ImageOperation {
  private readonly b: Builder;
  private readonly instr: Instr;
  private readonly info: ShaderInfo;
  private readonly index: number;
  /** How many of a texel's channels to ask for. */
  private readonly channels: number;

  constructor(b: Builder, instr: Instr, info: ShaderInfo, index: number, channels: number) {
    this.b = b;
    this.instr = instr;
    this.info = info;
    this.index = index;
    this.channels = channels;
  }

  lower(): Instr[] {
    const { b, info } = this;
    const { op, srcs, attrs } = this.instr;
    if (op === 'image_query') return [this.query(attrs.imageQuery!)];
    if (op !== 'image_sample') return this.emit(op as 'image_load' | 'image_store', srcs.slice(1));
    return withConstant(b, srcs[1], [...info.samplers.keys()], (sampler) => this.sample(sampler, b.channels(srcs[2])));
  }

  private query(query: ImageQuery): Instr {
    return runtimeValue(this.b, QUERIES[query], this.info.images[this.index].argIndex);
  }

  private emit(op: 'image_load' | 'image_sample' | 'image_store', srcs: Instr[]): Instr[] {
    const { b, instr } = this;
    const { imageKind, imageAccess } = instr.attrs;
    const all = [b.int(this.index, 64), ...srcs];
    const result = b.intrinsic(op, all, { imageKind, imageAccess }, instr.bitSize, this.channels);
    return instr.bitSize ? b.channels(result) : [];
  }

  private sample(samplerIndex: number, at: Instr[]): Instr[] {
    const { b } = this;
    const { imageKind, integerCoordinates, integerTexel } = this.instr.attrs;
    const sampler = new SamplerFacts(b, this.info.samplers[samplerIndex]);
    const each = (convert: (value: Instr, extent: ImageQuery) => Instr): Instr =>
      b.vec(IMAGE_EXTENTS[imageKind!].map((extent, i) => convert(at[i], extent)));
    const sampleAt = (coordinates: Instr) => this.emit('image_sample', [b.int(samplerIndex, 64), coordinates]);
    // A load gives the border colour outside the image, but does not clamp the layer.
    const loadAt = (texelOf: (value: Instr, extent: ImageQuery) => Instr): Instr[] => {
      const clamp = (layer: Instr) => b.alu('imin', b.alu('imax', layer, 0), b.alu('iadd', this.query('layers'), -1));
      const inLayers = (value: Instr, extent: ImageQuery) => (extent === 'layers' ? clamp(value) : value);
      return this.emit('image_load', [each((value, extent) => inLayers(texelOf(value, extent), extent))]);
    };

    if (integerCoordinates) {
      const sampled = () => sampleAt(each((value) => b.alu('i2f32', value)));
      return integerTexel ? choose(b, sampler.addresses('clamp'), () => loadAt((value) => value), sampled) : sampled();
    }
    if (!integerTexel)
      return sampleAt(each((value, extent) => (extent === 'layers' ? value : snap(b, sampler, value))));
    const loaded = () => loadAt((value, extent) => this.nearestTexel(sampler, value, extent));
    return choose(b, sampler.addresses('clamp'), loaded, () => sampleAt(b.vec(at)));
  }

  private nearestTexel(sampler: SamplerFacts, coordinate: Instr, extent: ImageQuery): Instr {
    const { b } = this;
    if (extent === 'layers') return b.alu('f2i32', b.alu('fround_even', coordinate));
    const scaled = b.alu('fmul', coordinate, b.alu('u2f32', this.query(extent)));
    return b.alu('f2i32', b.alu('ffloor', b.alu('bcsel', sampler.isNormalized(), scaled, coordinate)));
  }
}

/** Moves a coordinate that is outside the image well outside. */
function snap(b: Builder, sampler: SamplerFacts, coordinate: Instr): Instr {
  const isAtRisk = b.alu('iand', sampler.roundsIntoImage(), b.alu('flt', coordinate, 0));
  return b.alu('bcsel', isAtRisk, b.float(-1), coordinate);
}

/** For each read, how many channels there are up to the last that is used. A message leaves the others out. */
function usedChannels(fn: NirFunction): Map<Instr, number> {
  const counts = new Map<Instr, number>();
  forEachInstr(fn.body, ({ op, srcs, attrs }) => {
    for (const src of srcs) {
      const count = op === 'mov' ? (attrs.component ?? 0) + 1 : src.components;
      if (src.attrs.imageKind) counts.set(src, Math.max(counts.get(src) ?? 0, count));
    }
  });
  return counts;
}

/** Also notes the `values` of each image, with which a launch checks its format. */
export function lowerImages(fn: NirFunction, { info }: Shader): boolean {
  if (info.images.length === 0) return false;
  const used = usedChannels(fn);
  const texelKinds = info.images.map(() => new Set<ImageType['values']>());
  const changed = rewrite(fn, (b, instr) => {
    const { imageKind, imageAccess, imageQuery, integerTexel } = instr.attrs;
    if (!imageKind) return undefined;
    const candidates = info.images.flatMap(({ kind, access }, i) =>
      kind === imageKind && access === imageAccess ? [i] : [],
    );
    const results = withConstant(b, instr.srcs[0], candidates, (index) => {
      if (!imageQuery) texelKinds[index].add(integerTexel ? 'integer' : 'float');
      return new ImageOperation(b, instr, info, index, used.get(instr) ?? 1).lower();
    });
    return instr.bitSize ? b.vec(Array.from({ length: instr.components }, (_, i) => results[i] ?? b.undef(32))) : null;
  });
  for (const [i, kinds] of texelKinds.entries()) if (kinds.size === 1) [info.images[i].values] = kinds;
  return changed;
}
