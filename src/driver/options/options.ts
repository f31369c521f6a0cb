import { existsSync } from 'node:fs';
import { type Platform, targetFor } from '../../hardware/targets.ts';
import type { SimdWidth } from '../../kernel/abi.ts';
import { LIMITS } from '../../support/limits.ts';
import { absolutePath } from './paths.ts';
import {
  type Check,
  type Checks,
  expected,
  fields,
  flag,
  identifier,
  listOf,
  namesOf,
  oneOf,
  orFalse,
  satisfying,
  text,
} from './schema.ts';

export type Emit = 'isa' | 'nir' | 'spirv' | 'asm' | 'header';

/** What every kind of compile takes. Relative paths start from the working directory. */
export interface SourceOptions {
  /** OpenCL C files, joined in order, or one SPIR-V file. */
  files: string[];
  /** Clang's arguments: `-cl-std=CL2.0`, `-D`, `-I`, `-cl-*`. */
  flags?: string[];
  /** Accept `double`. */
  fp64?: boolean;
  /** `.cl` and `.spv` files that define what `files` only declares. Each is compiled on its own. */
  link?: string[];
  /** The cache's folder, or `false` for none. */
  cache?: false | string;
  /** A native clang to use: its path, or `'clang-wasm'` for the npm package of that name. */
  clang?: string;
  /** Seconds that one step of the compile may take. */
  timeout?: number;
  /** The source may include no file outside this folder. */
  readableRoot?: string;
}

export interface CompileOptions extends SourceOptions {
  /** One of Mesa's platform names, such as `adl` or `dg2`. */
  platform: string;
  /** Compile this kernel alone. */
  entry?: string;
  /** The optional fields of each kernel; `isa,nir` unless given. The machine code is always there. */
  emit?: Emit[] | string;
  /** Use this SIMD width, instead of the one that the compiler would choose. */
  simd?: SimdWidth;
  /** The name of the kernel in its C header. With several kernels, each is `<prefix>_<kernel>`. */
  prefix?: string;
  /** The C header declares its own types, and needs nothing from Mesa's tree. */
  selfContained?: boolean;
}

export interface LibraryOptions extends SourceOptions {
  /** 8, 9, 11, 12 or 20. */
  gfxVersion: number;
  /** The C header holds the library as `<prefix>_nir`. */
  prefix?: string;
}

export const checkEmit: Check<Emit[]> = namesOf(oneOf(['isa', 'nir', 'spirv', 'asm', 'header']));
export const checkSimd: Check<SimdWidth> = oneOf([8, 16, 32]);
export const checkGfxVersion: Check<number> = oneOf([8, 9, 11, 12, 20]);
export const checkPlatform: Check<Platform> = (value, name) => targetFor(text(value, name)).platform;

/** Timers cannot count beyond 2^31 ms. */
const LONGEST_TIMEOUT_SECONDS = 2_000_000;
export const DEFAULT_TIMEOUT_SECONDS: number = LIMITS.compileSeconds.max;
export const checkTimeout: Check<number> = satisfying(
  `a number of seconds, above 0 and at most ${LONGEST_TIMEOUT_SECONDS}`,
  (value) => typeof value === 'number' && value > 0 && value <= LONGEST_TIMEOUT_SECONDS,
);

export const checkFiles: Check<string[]> = (value, name) => {
  const files = listOf(text)(value, name);
  if (files.length === 0) throw expected('at least one path', value, name);
  return files;
};

const checkFolder: Check<string> = satisfying('a folder that exists', (path) =>
  existsSync(`${absolutePath(path as string)}/.`),
);

const SOURCE_CHECKS: Checks<SourceOptions> = {
  files: checkFiles,
  flags: listOf(text),
  fp64: flag,
  link: listOf(text),
  cache: orFalse(text),
  clang: text,
  timeout: checkTimeout,
  readableRoot: (value, name) => checkFolder(text(value, name), name),
};

export const checkSourceOptions: Check<SourceOptions> = fields(SOURCE_CHECKS, ['files']);

export const checkCompileOptions: Check<CompileOptions> = fields<CompileOptions>(
  {
    ...SOURCE_CHECKS,
    platform: checkPlatform,
    entry: text,
    emit: checkEmit,
    simd: checkSimd,
    prefix: identifier,
    selfContained: flag,
  },
  ['files', 'platform'],
);

export const checkLibraryOptions: Check<LibraryOptions> = fields<LibraryOptions>(
  { ...SOURCE_CHECKS, gfxVersion: checkGfxVersion, prefix: identifier },
  ['files', 'gfxVersion'],
);
