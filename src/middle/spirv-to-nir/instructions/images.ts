/** Images and samplers. Their values are indices into the shader's lists of them, and inlining makes those constant. */

import type { Addressing, ImageType } from '../../../kernel/image.ts';
import { IMAGE_EXTENTS } from '../../../nir/image-shapes.ts';
import type { Attrs, ImageQuery, Instr } from '../../../nir/instr.ts';
import type { ShaderInfo } from '../../../nir/shader.ts';
import { FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE } from '../../../spirv/channel-formats.ts';
import { ImageOperands, SamplerFilterMode } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { checkLimit } from '../../../support/limits.ts';
import type { FunctionContext, Handler, Handlers } from '../function-context.ts';
import { componentOf, type SpirvType } from '../types.ts';

/** In the order of SamplerAddressingMode. */
const ADDRESSINGS: Addressing[] = ['none', 'clampToEdge', 'clamp', 'repeat', 'mirroredRepeat'];

export function declareImage(context: FunctionContext, image: ShaderInfo['images'][number]): Instr {
  const count = context.module.shader.info.images.push(image);
  checkLimit('images', count, context.position);
  return context.b.int(count - 1, 64);
}

export function declareSampler(context: FunctionContext, sampler: ShaderInfo['samplers'][number]): Instr {
  const { samplers } = context.module.shader.info;
  const known = samplers.findIndex((each) => JSON.stringify(each) === JSON.stringify(sampler));
  const index = known < 0 ? samplers.push(sampler) - 1 : known;
  checkLimit('samplers', samplers.length, context.position);
  return context.b.int(index, 64);
}

interface Image extends ImageType {
  readonly index: Instr;
  readonly attrs: Attrs;
}

function imageOf(context: FunctionContext, id: number): Image {
  const { type, values } = context.operand(id);
  // A sampled image is the pair of an image and a sampler.
  const { image } = type.fields[0]?.type ?? type;
  if (!image) throw context.mismatch();
  return { ...image, index: values[0], attrs: { imageKind: image.kind, imageAccess: image.access } };
}

/** OpenCL C pads three coordinates to four. */
function coordinatesOf(context: FunctionContext, { kind }: Image, id: number, scalar?: SpirvType['kind']): Instr {
  const { length } = IMAGE_EXTENTS[kind];
  const values = context.components(id, scalar);
  context.expect(values.length >= length && values[0].bitSize === 32);
  return context.b.vec(values.slice(0, length));
}

const isZero = (value: Instr): boolean => value.isConst && value.value === 0n;

function refuseMipmaps(context: FunctionContext, [mask = 0, level]: number[]): void {
  // Whether integers are signed is up to the image's format.
  const rest = mask & ~(ImageOperands.SignExtend | ImageOperands.ZeroExtend);
  if (rest !== 0 && !(rest === ImageOperands.Lod && isZero(context.components(level)[0])))
    throw context.unsupported('mipmaps and multisampled images');
}

/** Whether a texel's channels are halves. All others have 32 bits. */
function isHalf(context: FunctionContext, type: SpirvType): boolean {
  const { kind, bitSize } = componentOf(type);
  context.expect(type.length === 4 && (kind === 'float' ? bitSize <= 32 : kind === 'int' && bitSize === 32));
  return bitSize === 16;
}

const texelAttrs = ({ attrs }: Image, type: SpirvType): Attrs => ({
  ...attrs,
  integerTexel: componentOf(type).kind === 'int',
});

function channelsOf(context: FunctionContext, texel: Instr, type: SpirvType): Instr[] {
  const { b } = context;
  return b.channels(texel).map((channel) => (isHalf(context, type) ? b.alu('f2f16_rtne', channel) : channel));
}

const query = ({ b }: FunctionContext, { index, attrs }: Image, imageQuery: ImageQuery): Instr =>
  b.intrinsic('image_query', [index], { ...attrs, imageQuery }, 32);

const querySize: Handler = (context, { operands: [id, level] }, type) => {
  if (level) refuseMipmaps(context, [ImageOperands.Lod, level]);
  context.expect(componentOf(type).kind === 'int');
  const image = imageOf(context, id);
  return IMAGE_EXTENTS[image.kind].map((extent) => context.b.u2u(query(context, image, extent), type.bitSize));
};

function queryFormat(part: ImageQuery, first: number): Handler {
  return (context, { operands: [id] }) => [context.b.alu('isub', query(context, imageOf(context, id), part), first)];
}

export const IMAGES: Handlers = {
  [Op.ConstantSampler]: (context, { operands: [mode, normalized, filter] }) => {
    if (!ADDRESSINGS[mode]) throw context.invalid('has no addressing mode');
    return [
      declareSampler(context, {
        normalized: normalized !== 0,
        addressing: ADDRESSINGS[mode],
        filter: filter === SamplerFilterMode.Linear ? 'linear' : 'nearest',
      }),
    ];
  },
  [Op.SampledImage]: (context, { operands }) => [
    context.scalar(operands[0], 'image'),
    context.scalar(operands[1], 'sampler'),
  ],
  [Op.Image]: (context, { operands }) => [imageOf(context, operands[0]).index],

  [Op.ImageSampleExplicitLod]: (context, { operands: [id, at, ...rest] }, type) => {
    refuseMipmaps(context, rest);
    const image = imageOf(context, id);
    const [, sampler] = context.operand(id).values;
    context.expect(sampler && image.access === 'readOnly' && image.kind !== '1dBuffer');
    const attrs = {
      ...texelAttrs(image, type),
      integerCoordinates: componentOf(context.operand(at).type).kind === 'int',
    };
    const srcs = [image.index, sampler, coordinatesOf(context, image, at)];
    return channelsOf(context, context.b.intrinsic('image_sample', srcs, attrs, 32, 4), type);
  },
  [Op.ImageRead]: (context, { operands: [id, at, ...rest] }, type) => {
    refuseMipmaps(context, rest);
    const image = imageOf(context, id);
    context.expect(image.access !== 'writeOnly');
    const srcs = [image.index, coordinatesOf(context, image, at, 'int')];
    return channelsOf(context, context.b.intrinsic('image_load', srcs, texelAttrs(image, type), 32, 4), type);
  },
  [Op.ImageWrite]: (context, { operands: [id, at, texelId, ...rest] }) => {
    const { b } = context;
    refuseMipmaps(context, rest);
    const image = imageOf(context, id);
    context.expect(image.access !== 'readOnly');
    const { type, values } = context.operand(texelId);
    const texel = b.vec(isHalf(context, type) ? values.map((channel) => b.alu('f2f32', channel)) : values);
    b.intrinsic('image_store', [image.index, coordinatesOf(context, image, at, 'int'), texel], texelAttrs(image, type));
    return [];
  },

  [Op.ImageQuerySize]: querySize,
  [Op.ImageQuerySizeLod]: querySize,
  [Op.ImageQueryOrder]: queryFormat('order', FIRST_CHANNEL_ORDER),
  [Op.ImageQueryFormat]: queryFormat('type', FIRST_CHANNEL_TYPE),
};
