/** Recovers a kernel's arguments from `.ze_info`. It has no layouts of structs, so those are opaque. */

import type { ImageAccess } from '../../kernel/image.ts';
import type { AddressSpace, KernelArg, ScalarName, ValueLayout } from '../../kernel/kernel.ts';
import { SCALARS } from '../../launch/values.ts';
import { IMAGES } from './image-names.ts';
import type { ZeArgInfo, ZeInfo, ZeKernel, ZePayloadArgument } from './ze-info.ts';

const OPAQUE: ValueLayout = { kind: 'opaque', size: 0 };
const POINTER_BYTES = 8;

function layoutOf(type: string): ValueLayout | undefined {
  const [, name = '', lanes] = /^([a-z]+)(2|3|4|8|16)?$/.exec(type) ?? [];
  if (!Object.hasOwn(SCALARS, name)) return undefined;
  const [scalar, length] = [name as ScalarName, Number(lanes)];
  const { size } = SCALARS[scalar];
  return lanes
    ? { kind: 'vector', scalar, length, size: size * (length === 3 ? 4 : length) }
    : { kind: 'scalar', scalar, size };
}

function accessOf(word = ''): ImageAccess {
  return /read_?write/.test(word) ? 'readWrite' : /write/.test(word) ? 'writeOnly' : 'readOnly';
}

/** `items` are its entries in the payload. An unused argument may have none, and a stripped file has no `info`. */
function readArgument(index: number, info: ZeArgInfo | undefined, items: ZePayloadArgument[]): KernelArg {
  const [type, sizeText] = String(info?.type_name ?? '').split(';');
  const pointer = items.find((item) => item.arg_type === 'arg_bypointer');
  const common = { offset: 0, size: POINTER_BYTES, name: String(info?.name ?? index), type, layout: OPAQUE };
  const kind = IMAGES.find((each) => each.type === type || each.zeType === pointer?.image_type)?.kind;
  if (kind) {
    const access = accessOf(info?.access_qualifier ?? pointer?.access_type);
    return { ...common, addressSpace: 'global', image: { kind, access } };
  }
  if (type === 'sampler_t' || pointer?.addrspace === 'sampler')
    return { ...common, addressSpace: 'private', sampler: true };
  const space = String(info?.address_qualifier ?? pointer?.addrspace).replace('__', '');
  const addressSpace = (['global', 'constant', 'local'].includes(space) ? space : 'private') as AddressSpace;
  if (addressSpace !== 'private')
    return { ...common, addressSpace, layout: layoutOf(type.replace(/\*$/, '')) ?? OPAQUE };
  const size = Number(sizeText) || Math.max(0, ...items.map((item) => (item.source_offset ?? 0) + item.size));
  return { ...common, addressSpace, size, layout: layoutOf(type) ?? { kind: 'opaque', size } };
}

export function readArguments({ kernels_misc_info }: ZeInfo, { name, payload_arguments = [] }: ZeKernel): KernelArg[] {
  const infos = kernels_misc_info?.find((each) => each.name === name)?.args_info ?? [];
  const last = Math.max(
    -1,
    ...infos.map(({ index }) => index),
    ...payload_arguments.map((item) => item.arg_index ?? -1),
  );
  return Array.from({ length: last + 1 }, (_, index) =>
    readArgument(
      index,
      infos.find((info) => info.index === index),
      payload_arguments.filter((item) => item.arg_index === index),
    ),
  );
}
