import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_NAMES, loadConfig } from '../config/load-config.ts';
import { mergeSettings, pathIn, type ResolvedSettings, type Settings, settingChecks } from '../config/settings.ts';
import { type Check, fields, flag, matching, orFalse } from '../driver/options/schema.ts';

/** Settings here are defaults for every import. They win over the config file's, and a query wins over them. */
export interface Options extends Settings {
  /** Where relative paths start and where the config file is looked for; the bundler's root unless given. */
  root?: string;
  /** The config file, or `false` to read none. */
  config?: string | false;
  /** Where to keep the types of imports, or `false` for nowhere; `clc-env.d.ts` unless given. */
  dts?: string | false;
  /** Whether a build emits C headers, or the folder of its output that they go in; `true` unless given. */
  headers?: boolean | string;
  /** Whether long builds show a progress line; `true` unless given. */
  progress?: boolean;
}

/** The options and the config file, put together. */
export interface ProjectSettings {
  defaults: ResolvedSettings;
  dts: string | false;
}

type CheckedOptions = ResolvedSettings & Omit<Options, keyof Settings>;

const TYPES_NAME = 'clc-env.d.ts';

const outputFolder = matching('true, false or a folder inside the output', /^(?![/\\]|\w:)(?!.*\.\.)[^\0]+$/);
const checkHeaders: Check<boolean | string> = (value, name) =>
  typeof value === 'boolean' ? value : outputFolder(value, name);

export function checkOptions(options: unknown, root: string): CheckedOptions {
  const path = pathIn(root);
  return fields<CheckedOptions>({
    ...settingChecks(root),
    root: path,
    config: orFalse(path),
    dts: orFalse(path),
    headers: checkHeaders,
    progress: flag,
  })(options, '');
}

/** The files that would change the settings if they were edited or made. */
export function configCandidates(options: Options, root: string): string[] {
  const { config } = checkOptions(options, root);
  if (config === undefined) return CONFIG_NAMES.map((name) => join(root, name));
  return config ? [config] : [];
}

export async function loadProjectSettings(options: Options, folder: string): Promise<ProjectSettings> {
  const { root, config: configPath, dts, headers, progress, ...settings } = checkOptions(options, folder);
  const config = configPath === false ? undefined : await loadConfig(folder, configPath);
  return {
    defaults: mergeSettings(config?.defaults ?? {}, settings),
    dts: dts ?? config?.dts ?? defaultTypesFile(folder),
  };
}

/** Many a tsconfig includes only `src`. Once the file is there, `clc types` finds it without the plugin's options. */
function defaultTypesFile(root: string): string {
  const inSource = join(root, 'src', TYPES_NAME);
  return existsSync(inSource) ? inSource : join(root, TYPES_NAME);
}
