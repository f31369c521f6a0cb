/** A kernel's arguments in the words of `.ze_info`. */

import type { KernelArg } from '../../kernel/kernel.ts';
import { ACCESS_NAMES, describeImage, describeSampler } from './describe-images.ts';
import type { ZeArgInfo, ZePayloadArgument } from './ze-info.ts';

const POINTER_BYTES = 8;
const LOCAL_ALIGNMENT = { least: 16, most: 128 };

/** A type's alignment divides its size. */
export function localAlignment({ layout: { size } }: KernelArg): number {
  const { least, most } = LOCAL_ALIGNMENT;
  return size ? Math.min(Math.max(size & -size, least), most) : most;
}

export function describeArgument(args: readonly KernelArg[], index: number): Omit<ZePayloadArgument, 'offset'> {
  const arg = args[index];
  if (arg.image) return describeImage(arg.image, index);
  if (arg.sampler) return describeSampler(args.filter(({ sampler }) => sampler).indexOf(arg), index);
  const { addressSpace: addrspace, size } = arg;
  if (addrspace === 'private') return { arg_type: 'arg_byvalue', size, arg_index: index };
  const access_type = addrspace === 'constant' ? 'readonly' : 'readwrite';
  const pointer = { arg_type: 'arg_bypointer', arg_index: index, addrspace, access_type } as const;
  if (addrspace === 'local') return { ...pointer, size: 4, addrmode: 'slm', slm_alignment: localAlignment(arg) };
  return { ...pointer, size: POINTER_BYTES, addrmode: 'stateless' };
}

/** What `clGetKernelArgInfo` reports. */
export function argumentInfo(
  { name, type, addressSpace, size, layout, image, sampler }: KernelArg,
  index: number,
): ZeArgInfo {
  return {
    index,
    name,
    address_qualifier: `__${addressSpace}`,
    access_qualifier: image ? ACCESS_NAMES[image.access][1] : 'NONE',
    type_name: `${type};${addressSpace === 'private' && !sampler ? Math.max(layout.size, size) : POINTER_BYTES}`,
    type_qualifiers: addressSpace === 'constant' ? 'const' : 'NONE',
  };
}
