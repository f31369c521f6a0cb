import {
  CONSTANT_VALUES,
  GLSL_ARRAY,
  LONG_ARRAY,
  MODES,
  packType,
  VARIABLE_DATA,
  VARIABLE_FLAG,
} from '../../../../src/abi/mesa/nir-blob/format.ts';
import { wordsPerElement } from '../../../../src/abi/mesa/nir-blob/variables.ts';
import type { Variable, VariableMode } from '../../../../src/nir/instr.ts';
import { unsupported } from '../../../../src/support/errors.ts';
import { type BlobReader, invalidBlob } from './blob-reader.ts';

export function readVariable(blob: BlobReader): Variable {
  const flags = blob.uint();
  const isInitialized = (flags & VARIABLE_FLAG.hasInitializer) !== 0;
  const words = wordsPerElement(isInitialized);
  const array = blob.uint();
  const length = array >>> 5 === LONG_ARRAY ? blob.uint() : array >>> 5;
  const isWordArray = (array & 31) === GLSL_ARRAY && array >>> 5 <= LONG_ARRAY && blob.uint() === packType(32, words);
  if (!isWordArray || (flags & ~VARIABLE_FLAG.hasInitializer) !== VARIABLE_FLAG.hasName) {
    throw unsupported('a serialized variable that is not a named array of words');
  }
  const name = blob.string();
  const data = blob.struct(VARIABLE_DATA.bytes);
  const mode = modesIn(data.getUint32(VARIABLE_DATA.mode, true))[0];
  if (!mode) throw invalidBlob(`variable "${name}" is in no kernel's memory`);
  const variable = {
    name,
    mode,
    sizeBytes: 4 * words * length,
    alignBytes: data.getUint32(VARIABLE_DATA.alignment, true),
  };
  if (!isInitialized) return variable;

  blob.raw(8 * CONSTANT_VALUES);
  const elements = blob.list(() => {
    const values = blob.raw(8 * CONSTANT_VALUES);
    blob.uint();
    return [...values.filter((_, i) => i % 8 < 4)];
  });
  return { ...variable, initializer: Uint8Array.from(elements.flat()) };
}

export function modesIn(mask: number): VariableMode[] {
  return (['function_temp', 'mem_shared', 'mem_global', 'mem_constant'] as const).filter((mode) => mask & MODES[mode]);
}
