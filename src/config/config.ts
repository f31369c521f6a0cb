import { dirname, join } from 'node:path';
import { checkFiles, checkGfxVersion, checkPlatform } from '../driver/options/options.ts';
import { type Check, fields, listOf, matching, namesOf, oneOf, orFalse } from '../driver/options/schema.ts';
import { pathIn, type ResolvedSettings, type Settings, settingChecks } from './settings.ts';

export type OutputKind = 'module' | 'types' | 'header' | 'zebin' | 'code' | 'nir' | 'spirv' | 'asm';

/** What `clc generate` makes from one source. Settings here add to those at the top of the file. */
export interface ConfigEntry extends Settings {
  /** OpenCL C files, joined in order, or one SPIR-V file. */
  files: string | string[];
  /** What the output files are called; the first file's name unless given. */
  name?: string;
  outputs?: OutputKind[];
}

export interface KernelEntry extends ConfigEntry {
  platforms?: string[];
}

export interface LibraryEntry extends ConfigEntry {
  gfxVersions?: number[];
}

/** The content of `clc.config.json`, `.js` or `.ts`. Its settings are also the plugin's defaults. */
export interface Config extends Settings {
  kernels?: (string | KernelEntry)[];
  libraries?: (string | LibraryEntry)[];
  /** The platforms that `clc generate` compiles each kernel for. */
  platforms?: string[];
  /** The graphics versions that `clc generate` compiles each library for. */
  gfxVersions?: number[];
  /** Where `clc generate` writes; `generated` unless given. */
  outDir?: string;
  /** What `clc generate` writes; modules, types and headers unless given. */
  outputs?: OutputKind[];
  /** Where the plugin and `clc types` write the types of imports, or `false` for nowhere. */
  dts?: false | string;
}

export interface ResolvedEntry extends ResolvedSettings {
  files: string[];
  name?: string;
  outputs?: OutputKind[];
  platforms?: string[];
  gfxVersions?: number[];
}

export interface ResolvedConfig {
  file: string;
  defaults: ResolvedSettings;
  kernels: ResolvedEntry[];
  libraries: ResolvedEntry[];
  platforms?: string[];
  gfxVersions?: number[];
  outDir: string;
  outputs: OutputKind[];
  dts?: false | string;
}

/** Gives a `clc.config.ts` its types. */
export function defineConfig(config: Config): Config {
  return config;
}

const checkOutputs: Check<OutputKind[]> = namesOf(
  oneOf(['module', 'types', 'header', 'zebin', 'code', 'nir', 'spirv', 'asm']),
);
const checkName = matching('a file name without a folder', /^(?!\.)[^/\\\0]+$/);
const platforms = namesOf(checkPlatform);
const gfxVersions = listOf(checkGfxVersion);

function entriesIn(folder: string, targets: { platforms: typeof platforms } | { gfxVersions: typeof gfxVersions }) {
  const files: Check<string[]> = (value, name) => listOf(pathIn(folder))(checkFiles(value, name), name);
  const entry = fields<Omit<ResolvedEntry, 'platforms' | 'gfxVersions'>>(
    { files, name: checkName, outputs: checkOutputs, ...targets, ...settingChecks(folder) },
    ['files'],
  );
  return listOf<ResolvedEntry>((value, name) => entry(typeof value === 'string' ? { files: value } : value, name));
}

/** Checks what the config file `file` holds. Its relative paths start from the file's folder. */
export function resolveConfig(content: unknown, file: string): ResolvedConfig {
  const folder = dirname(file);
  type Checked = ResolvedSettings & Partial<Omit<ResolvedConfig, 'file' | 'defaults'>>;
  const checked = fields<Checked>({
    kernels: entriesIn(folder, { platforms }),
    libraries: entriesIn(folder, { gfxVersions }),
    platforms,
    gfxVersions,
    outDir: pathIn(folder),
    outputs: checkOutputs,
    dts: orFalse(pathIn(folder)),
    ...settingChecks(folder),
  })(content, '');
  const settingNames = Object.keys(settingChecks(folder));
  return {
    file,
    defaults: Object.fromEntries(Object.entries(checked).filter(([key]) => settingNames.includes(key))),
    kernels: checked.kernels ?? [],
    libraries: checked.libraries ?? [],
    platforms: checked.platforms,
    gfxVersions: checked.gfxVersions,
    outDir: checked.outDir ?? join(folder, 'generated'),
    outputs: checked.outputs ?? ['module', 'types', 'header'],
    dts: checked.dts,
  };
}
