import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { extname } from 'node:path';

/** In either byte order. No source text starts with these bytes. */
const MAGIC_NUMBERS = ['03022307', '07230203'];

function firstWord(file: string): string {
  if (!statSync(file).isFile()) return '';
  const descriptor = openSync(file, 'r');
  try {
    const word = Buffer.alloc(4);
    readSync(descriptor, word);
    return word.toString('hex');
  } finally {
    closeSync(descriptor);
  }
}

/** By its name, or else by its content: other tools write `.spirv`, `.spv64` and `.bin`. */
export function isSpirvFile(file: string): boolean {
  try {
    return extname(file).toLowerCase() === '.spv' || MAGIC_NUMBERS.includes(firstWord(file));
  } catch {
    return false; // Whoever reads the file will say what is wrong with it.
  }
}
