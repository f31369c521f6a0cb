import { parse } from 'node:path';
import type { Library } from '../pipeline/build-library.ts';
import { identifierPart } from '../support/c-syntax.ts';
import { Build, type BuildReport } from './build.ts';
import { checkLibraryOptions, type LibraryOptions } from './options/options.ts';
import type { Program } from './steps/program.ts';

export interface LibraryResult extends Library, BuildReport {
  /** The header holds the library as `<prefix>_nir`. */
  prefix: string;
  spirv: Uint8Array;
}

/** The second half of `compileLibrary`. */
export async function finishLibrary(build: Build, { spirv }: Program, options: LibraryOptions): Promise<LibraryResult> {
  const { name } = parse(build.file);
  const { gfx, prefix = `gfx${gfx}_clc_${identifierPart(name)}` } = options;
  const library = await build.run('library', { spirv, prefix }, `${name} for gfx${gfx}`);
  return { ...library, prefix, spirv, ...build.report() };
}

/** Compiles every exported function to NIR, for Mesa to link into its own shaders. */
export async function compileLibrary(options: LibraryOptions): Promise<LibraryResult> {
  const checked = checkLibraryOptions(options, '');
  const build = new Build(checked);
  return finishLibrary(build, await build.program({ nir: true }), checked);
}
