import { AccessQualifier, Capability, Dim } from '../../spirv/enums.ts';
import type { Type } from '../llvm/types.ts';

/** LLVM's image type lists the operands of OpTypeImage, from the dimension to the access qualifier. */
export function imageOperands({ key }: Type): number[] | undefined {
  return /^spirv\.Image\(void((?:,\d+){7})\)$/.exec(key)?.[1].slice(1).split(',').map(Number);
}

export function imageCapabilities([dim, ...rest]: number[]): number[] {
  return [
    Capability.ImageBasic,
    ...(dim === Dim['1D'] ? [Capability.Sampled1D] : []),
    ...(dim === Dim.Buffer ? [Capability.SampledBuffer] : []),
    ...(rest.at(-1) === AccessQualifier.ReadWrite ? [Capability.ImageReadWrite] : []),
  ];
}
