/** The compiled library: a SPIR-V module per source file, and an index, so that a kernel reads only what it calls. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { translateFunctions } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import { type NirFunction, Shader } from '../nir/shader.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { readSpirv } from '../spirv/read-spirv.ts';
import { InternalError } from '../support/errors.ts';
import { packageFile } from '../support/package-file.ts';

export const LIBRARY_FOLDER = 'dist/builtins';
/** Maps each function's name to the file that defines it. */
export const INDEX_FILE = 'index.json';

let index: Map<string, string> | undefined;
/** By file: its module, and the functions translated from it so far. */
const loaded = new Map<string, { module: SpirvModule; shader: Shader }>();

function readLibraryFile(name: string): Buffer {
  try {
    return readFileSync(packageFile(join(LIBRARY_FOLDER, name)));
  } catch (cause) {
    throw new InternalError('cannot read the built-in library, which `npm run build` makes', { cause });
  }
}

/** A function as NIR. Every compile of the process shares it, so it must be copied and never changed. */
export function libraryFunction(name: string): NirFunction | undefined {
  index ??= new Map(Object.entries(JSON.parse(readLibraryFile(INDEX_FILE).toString())));
  const file = index.get(name);
  if (!file) return undefined;
  if (!loaded.has(file)) loaded.set(file, { module: readSpirv(readLibraryFile(file)), shader: new Shader(file) });
  const { module, shader } = loaded.get(file)!;
  // A helper is not exported, but was translated with its caller.
  if (!shader.functions.has(name)) translateFunctions(module, [name], shader);
  return shader.functions.get(name);
}
