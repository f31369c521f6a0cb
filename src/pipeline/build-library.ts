import { type LibraryFunction, libraryHeader } from '../abi/mesa/library/library-header.ts';
import { serializeNir } from '../abi/mesa/nir-blob/serialize-nir.ts';
import { refuseRuntimeFeatures } from '../abi/mesa/refusals.ts';
import { indexOf, type ModuleIndex } from '../middle/spirv-to-nir/module-index.ts';
import { exportedFunctions, translateFunctions } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import type { PassHooks } from '../nir/pass.ts';
import { Shader } from '../nir/shader.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { C_IDENTIFIER } from '../support/c-identifier.ts';
import { badInput, unsupported } from '../support/errors.ts';
import { lowerLibraryMemory } from './lower-library-memory.ts';
import { flattenShader } from './nir-stages.ts';

export interface Library {
  /** Mesa 24.1's `nir_serialize` format. */
  nir: Uint8Array;
  /** C: a `nir_builder` wrapper for each function, and the blob as `<prefix>_nir`. */
  header: string;
  functions: LibraryFunction[];
}

/**
 * Every exported function as NIR, each complete in itself. The result suits every GPU generation, as Mesa lowers it
 * for one only after linking it into a shader.
 */
export function buildLibrary(module: SpirvModule, options: PassHooks & { prefix: string }): Library {
  const index = indexOf(module);
  const names = new Set(exportedFunctions(module));
  if (names.size === 0) throw badInput('a library needs a function that is not static', index.wholeFile);
  const shader = new Shader('library');
  translateFunctions(module, names, shader);
  const functions = [...names].map((name) => describeFunction(name, shader, index));

  flattenShader(shader, options);
  for (const name of shader.functions.keys()) if (!names.has(name)) shader.functions.delete(name);
  for (const fn of shader.functions.values()) refuseRuntimeFeatures(fn, shader);
  lowerLibraryMemory(shader, options);
  const nir = serializeNir(shader);
  return { nir, header: libraryHeader(functions, nir, options.prefix), functions };
}

function describeFunction(name: string, shader: Shader, index: ModuleIndex): LibraryFunction {
  const { header, position } = index.functions.get(index.exports.get(name)!)!;
  const place = position ?? index.wholeFile;
  if (!C_IDENTIFIER.test(name))
    throw badInput(`the function name ${JSON.stringify(name)} is not a C identifier`, place);
  const { params } = shader.functions.get(name)!;
  const type = index.types.get(header.type);
  if (type.kind === 'void') return { name, params, result: null };
  if (type.bitSize === 0) throw unsupported(`a library function that returns a struct or array ('${name}')`, place);
  return { name, params: params.slice(1), result: { bitSize: type.bitSize, components: type.length } };
}
