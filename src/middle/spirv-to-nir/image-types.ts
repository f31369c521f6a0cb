import type { ImageAccess, ImageKind, ImageType } from '../../kernel/image.ts';
import { AccessQualifier, Dim } from '../../spirv/enums.ts';

/** By dimension: the plain kind, and the array. */
const KINDS: Record<number, ImageKind[]> = {
  [Dim['1D']]: ['1d', '1dArray'],
  [Dim['2D']]: ['2d', '2dArray'],
  [Dim['3D']]: ['3d'],
  [Dim.Buffer]: ['1dBuffer'],
};

const ACCESSES: Record<number, ImageAccess> = {
  [AccessQualifier.ReadOnly]: 'readOnly',
  [AccessQualifier.WriteOnly]: 'writeOnly',
  [AccessQualifier.ReadWrite]: 'readWrite',
};

/** From the operands of OpTypeImage. A string names the missing feature that the type needs. */
export function readImageType([, dim, depth, isArray, isMultisampled, , , access]: number[]): ImageType | string {
  if (isMultisampled) return 'multisampled images';
  if (depth === 1) return 'depth images';
  const kind = KINDS[dim]?.[isArray];
  return kind ? { kind, access: ACCESSES[access] ?? 'readOnly' } : 'images of a kind that OpenCL C lacks';
}
