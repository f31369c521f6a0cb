/** The settings that an import's query, the plugin's options, a config file and the `clc` command have in common. */

import type { BuildOptions } from '../driver/build.ts';
import { chooseAbi } from '../driver/options/choose-abi.ts';
import { type ClangSettings, checkMacros, checkStd, withFlagsOnly } from '../driver/options/clang-settings.ts';
import {
  type CheckedCompileOptions,
  type CompileOptions,
  checkAbi,
  checkEmit,
  checkGfxVersion,
  checkPlatform,
  checkSimd,
  checkTimeout,
  defaultEmit,
  type Emit,
  type LibraryOptions,
  type SourceOptions,
} from '../driver/options/options.ts';
import { absolutePath, mapFlagPaths } from '../driver/options/paths.ts';
import { type Check, type Checks, fields, flag, identifier, listOf, orFalse, text } from '../driver/options/schema.ts';
import { badInput } from '../support/errors.ts';

/** Settings as people write them. */
export interface Settings
  extends ClangSettings,
    Partial<Omit<CompileOptions, keyof SourceOptions | keyof ClangSettings>> {
  /** `.cl` and `.spv` files to link. */
  link?: string | string[];
  /** Accept `double`. */
  fp64?: boolean;
  /** Make a NIR library instead of kernels. */
  nir?: boolean;
  /** The graphics version of a NIR library: 8, 9, 11, 12 or 20. */
  gfx?: number;
  /** The cache's folder, or `false` for none. */
  cache?: false | string;
  /** A native clang to use: its path, or `'clang-wasm'` for the npm package of that name. */
  clang?: string;
  /** Seconds that one step of a compile may take. */
  timeout?: number;
}

/** Settings that have been checked: lists are arrays and paths are absolute. */
export interface ResolvedSettings extends Settings {
  D?: string[];
  includeDirs?: string[];
  link?: string[];
  emit?: Emit[];
}

export function pathIn(folder: string): Check<string> {
  return (value, name) => absolutePath(text(value, name), folder);
}

/** A check for each setting. Relative paths start from `folder`. */
export function settingChecks(folder: string): Checks<ResolvedSettings> {
  const path = pathIn(folder);
  return {
    platform: checkPlatform,
    abi: checkAbi,
    entry: text,
    D: checkMacros,
    includeDirs: listOf(path),
    link: listOf(path),
    std: checkStd,
    flags: (value, name) => mapFlagPaths(listOf(text)(value, name), (named) => absolutePath(named, folder)),
    simd: checkSimd,
    largeBuffers: flag,
    debug: flag,
    scratchWarnings: flag,
    fp64: flag,
    prefix: identifier,
    emit: checkEmit,
    nir: flag,
    gfx: checkGfxVersion,
    selfContained: flag,
    cache: orFalse(path),
    // As in a shell, a name without a separator is not a path.
    clang: (value, name) => (/[/\\]/.test(text(value, name)) ? path(value, name) : text(value, name)),
    timeout: checkTimeout,
  };
}

export function resolveSettings(settings: unknown, folder: string): ResolvedSettings {
  return fields(settingChecks(folder))(settings, '');
}

const macroName = (definition: string): string => definition.split(/[(=]/)[0];

/** Later layers win. Macros, folders, flags and linked files add up, and a macro's last definition stands. */
export function mergeSettings(...layers: ResolvedSettings[]): ResolvedSettings {
  const all = (key: 'D' | 'includeDirs' | 'link' | 'flags'): string[] => layers.flatMap((layer) => layer[key] ?? []);
  return Object.assign({}, ...layers, {
    D: [...new Map(all('D').map((definition) => [macroName(definition), definition])).values()],
    includeDirs: all('includeDirs'),
    link: [...new Set(all('link'))],
    flags: all('flags'),
  });
}

export function toSourceOptions(files: string[], settings: ResolvedSettings): SourceOptions {
  const { std, D, includeDirs, flags, fp64, cache, clang, timeout } = settings;
  // A default `link` may name the very file that is being compiled.
  const link = settings.link?.filter((file) => !files.includes(file));
  return withFlagsOnly({ files, std, D, includeDirs, flags, link, fp64, cache, clang, timeout });
}

/** For a build that may stop at SPIR-V, and so needs no platform. */
export function toBuildOptions(files: string[], settings: ResolvedSettings): BuildOptions {
  const { nir, platform } = settings;
  return { ...toSourceOptions(files, settings), ...(!nir && { abi: chooseAbi(settings), platform }) };
}

export function toCompileOptions(files: string[], settings: ResolvedSettings): CheckedCompileOptions {
  const abi = chooseAbi(settings);
  const {
    platform,
    entry,
    emit = defaultEmit(abi),
    simd,
    largeBuffers,
    debug,
    scratchWarnings,
    prefix,
    selfContained,
  } = settings;
  if (!platform) throw badInput("no platform is set; give one, such as 'platform=adl'", placeOf(files));
  const own = { platform, abi, entry, emit, simd, largeBuffers, debug, scratchWarnings, prefix, selfContained };
  return { ...toSourceOptions(files, settings), ...own };
}

export function toLibraryOptions(files: string[], settings: ResolvedSettings): LibraryOptions {
  const { gfx, prefix } = settings;
  if (!gfx) throw badInput("a NIR library needs a graphics version, such as 'gfx=12'", placeOf(files));
  return { ...toSourceOptions(files, settings), gfx, prefix };
}

const placeOf = ([file]: string[]) => ({ file, line: 0, column: 0 });
