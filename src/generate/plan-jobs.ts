import { parse } from 'node:path';
import type { OutputKind, ResolvedConfig, ResolvedEntry } from '../config/config.ts';
import { mergeSettings, type ResolvedSettings } from '../config/settings.ts';
import { badInput, type CompileError } from '../support/errors.ts';

/** One entry of a config file, on one platform or graphics version. */
export interface Job {
  name: string;
  /** What the name of each output starts with, such as `blit.adl`, `blit.adl_dg2` or `helpers.gfx12`. */
  stem: string;
  files: string[];
  settings: ResolvedSettings;
  outputs: OutputKind[];
}

function configError({ file }: ResolvedConfig, message: string): CompileError {
  return badInput(message, { file, line: 0, column: 0 });
}

const alone = <T>(value: T | undefined): T[] | undefined => (value === undefined ? undefined : [value]);

function targetsOf(config: ResolvedConfig, entry: ResolvedEntry, nir: boolean): Map<string, ResolvedSettings> {
  if (nir) {
    const versions = entry.gfxVersions ?? alone(entry.gfx) ?? config.gfxVersions ?? alone(config.defaults.gfx) ?? [];
    return new Map(versions.map((gfx) => [`gfx${gfx}`, { nir, gfx }]));
  }
  const platforms =
    entry.platforms ?? alone(entry.platform) ?? config.platforms ?? alone(config.defaults.platform) ?? [];
  return new Map(platforms.map((platform) => [platform.replaceAll(',', '_'), { nir, platform }]));
}

function jobsOf(config: ResolvedConfig, entry: ResolvedEntry, nir: boolean): Job[] {
  const { files, name = parse(files[0]).name, outputs = config.outputs, platforms, gfxVersions, ...own } = entry;
  const targets = targetsOf(config, entry, nir);
  if (targets.size === 0) throw configError(config, `'${name}' needs ${nir ? 'gfxVersions' : 'platforms'}`);
  return [...targets].map(([target, targetSettings]) => {
    const settings = mergeSettings(config.defaults, own, targetSettings);
    // So that one C program can include the headers of all targets.
    if (settings.prefix && targets.size > 1) settings.prefix = `${target}_${settings.prefix}`;
    if (!nir && outputs.includes('zebin')) settings.abi ??= 'zebin';
    return { name, stem: `${name}.${target}`, files, settings, outputs };
  });
}

/** The jobs of the entries named in `only`, or of all entries when it is empty. */
export function planJobs(config: ResolvedConfig, only: string[] = []): Job[] {
  const jobs = [
    ...config.kernels.flatMap((entry) => jobsOf(config, entry, false)),
    ...config.libraries.flatMap((entry) => jobsOf(config, entry, true)),
  ];
  const stems = new Set<string>();
  for (const { stem } of jobs) {
    // Without case, as on the file systems of macOS and Windows.
    if (stems.has(stem.toLowerCase())) throw configError(config, `two entries write ${stem}.*; give one a 'name'`);
    stems.add(stem.toLowerCase());
  }
  const names = [...new Set(jobs.map(({ name }) => name))];
  const unknown = only.find((name) => !names.includes(name));
  if (unknown !== undefined) throw configError(config, `no entry '${unknown}'; the entries are: ${names.join(', ')}`);
  return jobs.filter(({ name }) => only.length === 0 || only.includes(name));
}
