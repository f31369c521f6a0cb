import { buildLibrary, type Library } from '../../pipeline/build-library.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';

export interface LibraryRequest {
  spirv: Uint8Array;
  prefix: string;
}

export function libraryStep({ spirv, prefix }: LibraryRequest): Library {
  return buildLibrary(readSpirv(spirv), { prefix });
}
