import { existsSync } from 'node:fs';
import { targetFor } from '../../hardware/targets.ts';
import { ABI_NAMES, type AbiName, type SimdWidth } from '../../kernel/abi.ts';
import { badInput } from '../../support/errors.ts';
import { LIMITS } from '../../support/limits.ts';
import { CONTAINERS } from '../containers.ts';
import { checkAbiFits, chooseAbi } from './choose-abi.ts';
import {
  type CheckedClangSettings,
  type ClangSettings,
  checkMacros,
  checkStd,
  withFlagsOnly,
} from './clang-settings.ts';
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

export type Emit = 'isa' | 'nir' | 'spirv' | 'asm' | 'header' | 'source';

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

export interface CompileOptions extends SourceOptions, ClangSettings {
  /** One of Mesa's platform names, such as `adl` or `dg2`. A zebin may be for several: `adl,dg2`. */
  platform: string;
  /** Who will launch the kernels: a Mesa driver, or Intel's runtimes. `mesa` unless given, where the platform has it. */
  abi?: AbiName;
  /** Compile this kernel alone. */
  entry?: string;
  /** The optional fields of each kernel; `isa,nir` unless given, and for a zebin `isa`. The machine code is always there. */
  emit?: Emit[] | string;
  /** Use this SIMD width, instead of the one that the compiler would choose. */
  simd?: SimdWidth;
  /** A zebin's buffers may hold 4 GiB or more, at some cost in speed. Mesa's ABI always allows that. */
  largeBuffers?: boolean;
  /** Keep what the simulator needs for `check` and `profile`. The machine code stays the same. */
  debug?: boolean;
  /** `false` silences the warnings about spills and private arrays in scratch memory. */
  scratchWarnings?: boolean;
  /** The name of the kernel in its C header. With several kernels, each is `<prefix>_<kernel>`. */
  prefix?: string;
  /** The C header declares its own types, and needs nothing from Mesa's tree. */
  selfContained?: boolean;
}

/** With their defaults filled in. */
export interface CheckedCompileOptions extends CompileOptions {
  abi: AbiName;
  emit: Emit[];
}

/** Options whose type says that they give kernels of `Abi`. */
export type OptionsFor<Abi extends AbiName> = CompileOptions &
  ({ abi: Abi } | ([Abi] extends ['zebin'] ? { platform: `${string}${'lnl' | 'bmg'}${string}` } : never));

export interface LibraryOptions extends SourceOptions, ClangSettings {
  /** The graphics version: 8, 9, 11, 12 or 20. Required, by this name or the next. */
  gfx?: number;
  /** Another name for `gfx`. */
  gfxVersion?: number;
  /** The C header holds the library as `<prefix>_nir`. */
  prefix?: string;
}

export const defaultEmit = (abi: AbiName): Emit[] => (CONTAINERS[abi].holdsNir ? ['isa', 'nir'] : ['isa']);

export const checkEmit: Check<Emit[]> = namesOf(oneOf(['isa', 'nir', 'spirv', 'asm', 'header', 'source']));
export const checkSimd: Check<SimdWidth> = oneOf([8, 16, 32]);
export const checkGfxVersion: Check<number> = oneOf([8, 9, 11, 12, 20]);
export const checkAbi: Check<AbiName> = oneOf(ABI_NAMES);

/** One platform or several, in the end always joined by commas. */
export const checkPlatform: Check<string> = (value, name) => {
  const platforms = namesOf(text)(value, name).map((each) => targetFor(each.trim()).platform);
  if (platforms.length === 0) throw expected('at least one platform', value, name);
  return [...new Set(platforms)].join();
};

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

const SOURCE_CHECKS: Checks<SourceOptions & CheckedClangSettings> = {
  files: checkFiles,
  D: checkMacros,
  includeDirs: listOf(text),
  std: checkStd,
  flags: listOf(text),
  fp64: flag,
  link: listOf(text),
  cache: orFalse(text),
  clang: text,
  timeout: checkTimeout,
  readableRoot: (value, name) => checkFolder(text(value, name), name),
};

/** Checks the options of one kind of compile, and leaves them in the form that a `Build` takes. */
function optionsOf<Options extends SourceOptions>(
  own: Checks<Omit<Options, keyof typeof SOURCE_CHECKS>>,
  required: (keyof Options & string)[] = [],
): Check<Options> {
  const check = fields<SourceOptions & CheckedClangSettings>({ ...SOURCE_CHECKS, ...own }, [
    'files',
    ...required,
  ] as never);
  return (value, name) => withFlagsOnly(check(value, name)) as SourceOptions as Options;
}

export const checkSourceOptions: Check<SourceOptions> = optionsOf({});

const checkGivenOptions = optionsOf<CompileOptions & { emit?: Emit[] }>(
  {
    platform: checkPlatform,
    abi: checkAbi,
    entry: text,
    emit: checkEmit,
    simd: checkSimd,
    largeBuffers: flag,
    debug: flag,
    scratchWarnings: flag,
    prefix: identifier,
    selfContained: flag,
  },
  ['platform'],
);

export const checkCompileOptions: Check<CheckedCompileOptions> = (value, name) => {
  const options = checkGivenOptions(value, name);
  const abi = chooseAbi(options);
  const emit = options.emit ?? defaultEmit(abi);
  checkAbiFits(abi, options.platform, emit.includes('nir'));
  const largeBuffers = options.largeBuffers || options.flags?.includes('-cl-intel-greater-than-4GB-buffer-required');
  return { ...options, abi, emit, largeBuffers };
};

export const checkLibraryOptions: Check<LibraryOptions> = (value, name) => {
  const own = { gfx: checkGfxVersion, gfxVersion: checkGfxVersion, prefix: identifier };
  const { gfxVersion, gfx = gfxVersion, ...options } = optionsOf<LibraryOptions>(own)(value, name);
  if (gfx === undefined) throw badInput("the option 'gfx' (or 'gfxVersion') is required");
  if (gfx !== (gfxVersion ?? gfx)) throw badInput("'gfx' and 'gfxVersion' are one option, and they differ");
  return { ...options, gfx };
};
