/** The options of `clc` that stand for settings. The config file supplies their defaults. */

import { loadConfig } from '../config/load-config.ts';
import { mergeSettings, type ResolvedSettings, resolveSettings } from '../config/settings.ts';
import { absolutePath } from '../driver/options/paths.ts';
import { PLATFORMS } from '../hardware/targets.ts';
import { CompileError } from '../support/errors.ts';
import { type CommandLine, type OptionTable, UsageError } from './getopt.ts';

type RunOption = 'config' | 'cache' | 'no-cache' | 'clang' | 'timeout';
type SourceOption = 'define' | 'include-dir' | 'std' | 'fp64';
type KernelOption = 'platform' | 'abi' | 'entry' | 'link' | 'simd' | 'large-buffers' | 'debug' | 'no-scratch-warnings';

export const RUN_OPTIONS: OptionTable<RunOption> = {
  config: { short: 'c', value: 'file', help: 'The config file, instead of clc.config.* in this folder' },
  cache: { value: 'folder', help: 'Keep the cache here' },
  'no-cache': { help: 'Neither read nor write the cache' },
  clang: { value: 'path', help: "Use a native clang: its path, or 'clang-wasm'" },
  timeout: { value: 'seconds', help: 'The longest that one step of a compile may take' },
};

export const SOURCE_OPTIONS: OptionTable<SourceOption> = {
  define: { short: 'D', value: 'name[=value]', help: 'Define a macro (repeatable)' },
  'include-dir': { short: 'I', value: 'folder', help: 'Search here for #include (repeatable)' },
  std: { value: 'version', help: 'The OpenCL C version: CL1.2, CL2.0 or CL3.0 (the default)' },
  fp64: { help: 'Accept double' },
};

export const KERNEL_OPTIONS: OptionTable<KernelOption> = {
  platform: { short: 'p', value: 'name', help: `The GPU: ${PLATFORMS.join(', ')}` },
  abi: { value: 'name', help: "mesa, or zebin for Intel's runtimes, which may hold several platforms" },
  entry: { short: 'e', value: 'name', help: 'Only this kernel' },
  link: { short: 'l', value: 'file', help: 'Link a .cl or .spv file (repeatable)' },
  simd: { value: 'width', help: "8, 16 or 32, instead of the compiler's choice" },
  'large-buffers': { help: "A zebin's buffers may hold 4 GiB or more" },
  debug: { help: "Keep what the simulator's check and profile need" },
  'no-scratch-warnings': { help: 'Do not warn of spills and private arrays in scratch memory' },
};

/** The settings whose option has another name. */
const SPELLINGS: Record<string, string> = { D: '-D', includeDirs: '-I', flags: "each of clang's arguments" };

/** What does not look like a number is left for the setting's check to refuse by name. */
const numeric = (text: string | undefined): unknown => (/^\d+(\.\d+)?$/.test(text ?? '') ? Number(text) : text);

/** The settings that the command line itself gives. */
export function givenSettings(line: CommandLine<string>): ResolvedSettings {
  const settings = {
    platform: line.last('platform'),
    abi: line.last('abi'),
    entry: line.last('entry'),
    D: line.all('define'),
    includeDirs: line.all('include-dir'),
    link: line.all('link'),
    std: line.last('std'),
    flags: line.rest,
    simd: numeric(line.last('simd')),
    largeBuffers: line.has('large-buffers') || undefined,
    debug: line.has('debug') || undefined,
    scratchWarnings: line.has('no-scratch-warnings') ? false : undefined,
    fp64: line.has('fp64') || undefined,
    prefix: line.last('prefix'),
    emit: line.last('emit'),
    nir: line.has('nir') || undefined,
    gfx: numeric(line.last('gfx')),
    selfContained: line.has('self-contained') || undefined,
    cache: line.has('no-cache') ? false : line.last('cache'),
    clang: line.last('clang'),
    timeout: numeric(line.last('timeout')),
  };
  try {
    return resolveSettings(settings, process.cwd());
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { message } = error.diagnostics[0];
    throw new UsageError(message.replace(/^(\w+)(\[\d+\])?(?= must)/, (_, key) => SPELLINGS[key] ?? `--${key}`));
  }
}

export function requireTarget({ nir, gfx, platform }: ResolvedSettings): void {
  if (nir && !gfx) throw new UsageError('a NIR library needs a graphics version, such as --gfx 12');
  if (!nir && !platform) throw new UsageError(`no platform is set; give --platform one of ${PLATFORMS.join(', ')}`);
}

export async function readSources(line: CommandLine<string>): Promise<{ files: string[]; settings: ResolvedSettings }> {
  const config = await loadConfig('.', line.last('config'));
  const settings = mergeSettings(config?.defaults ?? {}, givenSettings(line));
  return { files: line.operands.map((file) => absolutePath(file)), settings };
}
