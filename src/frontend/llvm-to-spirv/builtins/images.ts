/** Image reads, writes and queries, and constant samplers. */

import { FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE } from '../../../spirv/channel-formats.ts';
import { Capability, Dim, ImageOperands, SamplerFilterMode } from '../../../spirv/enums.ts';
import { Op } from '../../../spirv/op.ts';
import { unsupported } from '../../../support/errors.ts';
import { floatType, I32, laneCount, SAMPLER, type Type, vectorType } from '../../llvm/types.ts';
import { binaryWith } from '../arithmetic.ts';
import { compose, membersOf } from '../composites.ts';
import type { Emitter } from '../emitter.ts';
import { imageOperands } from '../image-types.ts';
import { single, type Val } from '../legal-types.ts';
import { type Builtin, type BuiltinTable, idsOf } from './builtin-call.ts';

const read: Builtin = ({ e, args, type }) => {
  const [image, sampler, coordinate] = args;
  const isSampled = sampler.type.key === SAMPLER.key;
  if (args.length > (isSampled ? 3 : 2)) throw unsupported('mipmaps and multisampled images');
  if (!isSampled) return e.value(Op.ImageRead, type, ...idsOf(args));
  const pairType = e.module.declare(Op.TypeSampledImage, 0, [e.module.type(image.type)]);
  const pair = e.withTypeId(Op.SampledImage, pairType, idsOf([image, sampler]));
  const level = e.constant(floatType(32), 0);
  return e.value(Op.ImageSampleExplicitLod, type, pair, coordinate.ids[0], ImageOperands.Lod, level.ids[0]);
};

const write: Builtin = ({ e, args }) => {
  if (args.length > 3) throw unsupported('mipmaps and multisampled images');
  e.statement(Op.ImageWrite, idsOf(args));
  return undefined;
};

/** The size along each axis, and then the layers of an array. */
function sizesOf(e: Emitter, image: Val, scalar: Type): Val[] {
  const [dim, , isArray] = imageOperands(image.type)!;
  if (dim === Dim.Buffer) return [e.value(Op.ImageQuerySize, scalar, image.ids[0])];
  const count = dim - Dim['1D'] + 1 + isArray;
  const sizes = e.value(Op.ImageQuerySizeLod, count > 1 ? vectorType(scalar, count) : scalar, image.ids[0], e.u32(0));
  return count > 1 ? membersOf(e, sizes) : [sizes];
}

function size(axis: number): Builtin {
  return ({ e, args: [image], type }) => sizesOf(e, image, type).at(axis);
}

function format(opcode: number, first: number): Builtin {
  return ({ e, args: [image] }) => binaryWith(e, 'add', e.value(opcode, I32, image.ids[0]), first);
}

/** The fields of a `sampler_t`, as clang's `CLK_` constants fill them. Addressing modes are in SPIR-V's order. */
const CLK = { normalized: 1, addressing: 0xe, linear: 0x20 };

const constantSampler: Builtin = ({ e, args: [value], type }) => {
  const bits = e.known(value);
  if (bits === undefined) throw unsupported('a sampler that is made at run time');
  e.module.require(Capability.LiteralSampler);
  const filter = bits & CLK.linear ? SamplerFilterMode.Linear : SamplerFilterMode.Nearest;
  const operands = [(bits & CLK.addressing) >> 1, bits & CLK.normalized, filter];
  return single(type, e.module.declare(Op.ConstantSampler, e.module.type(type), operands));
};

export const IMAGE_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(
    ['f', 'h', 'i', 'ui'].flatMap((suffix) => [
      [`read_image${suffix}`, read],
      [`write_image${suffix}`, write],
    ]),
  ),
  get_image_width: size(0),
  get_image_height: size(1),
  get_image_depth: size(2),
  get_image_array_size: size(-1),
  get_image_dim: ({ e, args: [image], type }) =>
    compose(e, type, [...sizesOf(e, image, I32), e.constant(I32, 0)].slice(0, laneCount(type))),
  get_image_channel_order: format(Op.ImageQueryOrder, FIRST_CHANNEL_ORDER),
  get_image_channel_data_type: format(Op.ImageQueryFormat, FIRST_CHANNEL_TYPE),
  __translate_sampler_initializer: constantSampler,
};
