/** Compiles the library's OpenCL C into the files that builtin-library.ts reads. Runs in a checkout, at build time. */

import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { clangIdentity } from '../frontend/clang/clang-identity.ts';
import { compileToSpirv } from '../frontend/compile-to-spirv.ts';
import { indexOf } from '../middle/spirv-to-nir/module-index.ts';
import { LIBRARY_PREFIX } from '../middle/spirv-to-nir/opencl/library-call.ts';
import { exportedFunctions } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { Op } from '../spirv/op.ts';
import { encodeString } from '../spirv/strings.ts';
import { writeSpirv } from '../spirv/write-spirv.ts';
import { CompileError } from '../support/errors.ts';
import { packageFile } from '../support/package-file.ts';
import { INDEX_FILE, LIBRARY_FOLDER } from './builtin-library.ts';

const SOURCE_FOLDER = 'src/middle/builtins/library';
const CACHE_FOLDER = 'node_modules/.cache/unplugin-clc-builtins';
/** All that decides the compiled bytes, beside clang itself. */
const INPUT_FOLDERS = ['src/frontend', 'src/middle/builtins', 'src/middle/spirv-to-nir', 'src/spirv', 'src/support'];
const THIS_FILE = 'src/pipeline/build-builtins.ts';

function filesUnder(folder: string, pattern: RegExp): string[] {
  const paths = readdirSync(packageFile(folder), { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => pattern.test(path)).sort();
}

function inputsDigest(): string {
  const hash = createHash('sha256')
    .update(clangIdentity())
    .update(readFileSync(packageFile(THIS_FILE)));
  for (const folder of INPUT_FOLDERS) {
    for (const path of filesUnder(folder, /\.\w+$/))
      hash.update(path).update(readFileSync(packageFile(join(folder, path))));
  }
  return hash.digest('hex');
}

/** By id, names for the static functions that LLVM did not inline, which no other file and no kernel has. */
function helperNames(module: SpirvModule, file: string): Map<number, string> {
  const index = indexOf(module);
  const helpers = [...index.functions].filter(([id, { start }]) => start > 0 && !index.exports.has(index.nameOf(id)!));
  return new Map(helpers.map(([id]) => [id, `${LIBRARY_PREFIX}${index.nameOf(id)}.${file}`]));
}

async function compileInto(folder: string): Promise<void> {
  const index: Record<string, string> = {};
  for (const source of filesUnder(SOURCE_FOLDER, /\.cl$/)) {
    const files = [packageFile(join(SOURCE_FOLDER, source))];
    const { module, warnings } = await compileToSpirv({ files, flags: [], fp64: false, defaultStd: 'CL3.0' });
    if (warnings.length > 0) throw new CompileError(warnings);
    const file = source.replaceAll(sep, '-').replace(/cl$/, 'spv');
    const helpers = helperNames(module, file);
    const instructions = module.instructions.flatMap((each) => {
      const [id] = each.operands;
      if (each.opcode === Op.Name && helpers.has(id))
        return { ...each, operands: [id, ...encodeString(helpers.get(id)!)] };
      // Without lines of its own, inlined code takes the position of the user's call.
      return each.opcode === Op.Line ? [] : each;
    });
    writeFileSync(join(folder, file), writeSpirv({ ...module, instructions }));
    for (const name of [...exportedFunctions(module), ...helpers.values()]) index[name] = file;
  }
  writeFileSync(join(folder, INDEX_FILE), JSON.stringify(index));
}

/** An entry appears whole or not at all, so builds may share the cache. */
async function fillCache(entry: string): Promise<void> {
  mkdirSync(dirname(entry), { recursive: true });
  const draft = mkdtempSync(`${entry}-`);
  try {
    await compileInto(draft);
    renameSync(draft, entry);
  } catch (error) {
    rmSync(draft, { recursive: true });
    // Unless another build got there first.
    if (!existsSync(entry)) throw error;
  }
}

export async function buildBuiltins(): Promise<void> {
  const entry = packageFile(join(CACHE_FOLDER, inputsDigest()));
  if (!existsSync(entry)) await fillCache(entry);
  mkdirSync(packageFile(LIBRARY_FOLDER), { recursive: true });
  cpSync(entry, packageFile(LIBRARY_FOLDER), { recursive: true });
}
