/**
 * The Nx plugin. Each entry of a config file becomes a cacheable target, so that Nx can skip it, fetch it or hand it
 * to another machine on its own; one more target depends on them all.
 */

import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { ResolvedConfig } from '../config/config.ts';
import { CONFIG_NAMES, findConfig, loadConfig } from '../config/load-config.ts';
import { portablePath } from '../driver/options/paths.ts';
import { fields, text } from '../driver/options/schema.ts';
import { EXTENSIONS, PER_KERNEL } from '../generate/artifacts.ts';
import { jobInputs } from '../generate/job-inputs.ts';
import { type Job, planJobs } from '../generate/plan-jobs.ts';
import { packageFile } from '../support/package-file.ts';

export interface NxPluginOptions {
  /** `clc` unless given. An entry's own target is `<targetName>--<name>`. */
  targetName?: string;
}

type Target = Record<string, unknown>;
type Nodes = { projects?: Record<string, { name?: string; targets: Record<string, Target> }> };

export type CreateNodes = [
  pattern: string,
  create: (
    configFiles: readonly string[],
    options: NxPluginOptions | undefined,
    context: { workspaceRoot: string },
  ) => Promise<[string, Nodes][]>,
];

function shellWord(word: string): string {
  if (/^[\w@./=+-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Patterns for the paths inside the workspace. Nx cannot escape a glob's characters, so a wildcard stands for them. */
function patterns(workspaceRoot: string, paths: string[]): string[] {
  return paths
    .map((path) => portablePath(workspaceRoot, path))
    .filter((path) => !path.startsWith('../') && !isAbsolute(path))
    .map((path) => `{workspaceRoot}/${path.replace(/[*?[\]{}()!|]+/g, '*')}`);
}

function outputsOf({ stem, outputs, settings }: Job, outDir: string): string[] {
  const kernelPart = (kind: Job['outputs'][number]): string => (!settings.nir && PER_KERNEL.includes(kind) ? '.*' : '');
  return outputs.map((kind) => join(outDir, `${stem}${kernelPart(kind)}${EXTENSIONS[kind]}`));
}

async function entryTarget(config: ResolvedConfig, name: string, workspaceRoot: string): Promise<Target> {
  const jobs = planJobs(config, [name]);
  const clc = portablePath(workspaceRoot, packageFile('dist/clc.js'));
  const words = ['node', clc, 'generate', `--config=${portablePath(workspaceRoot, config.file)}`, `--only=${name}`];
  const command = words.map(shellWord).join(' ');
  return {
    command,
    cache: true,
    // `nx affected` goes by the files. The digest adds what Nx does not see: the compiler itself, whatever a config
    // script computes, and headers that git ignores or that lie outside the workspace.
    inputs: [...patterns(workspaceRoot, [config.file, ...(await jobInputs(jobs))]), { runtime: `${command} --digest` }],
    outputs: patterns(
      workspaceRoot,
      jobs.flatMap((job) => outputsOf(job, config.outDir)),
    ),
    metadata: { description: `Compile ${name} for Intel GPUs` },
  };
}

async function nodesOf(file: string, targetName: string, workspaceRoot: string): Promise<Nodes> {
  const folder = dirname(file);
  if (findConfig(folder) !== file) return {};
  const config = (await loadConfig(folder))!;
  const targets: Record<string, Target> = {};
  for (const name of new Set(planJobs(config).map((job) => job.name))) {
    targets[`${targetName}--${name}`] = await entryTarget(config, name, workspaceRoot);
  }
  const dependsOn = Object.keys(targets);
  if (dependsOn.length === 0) return {}; // The file holds only the bundler plugin's defaults.
  targets[targetName] = {
    executor: 'nx:noop',
    dependsOn,
    cache: true,
    inputs: [{ dependentTasksOutputFiles: '**/*' }],
  };

  const root = portablePath(workspaceRoot, folder);
  const isNamed = ['project.json', 'package.json'].some((manifest) => existsSync(join(folder, manifest)));
  const name = root === '.' ? basename(folder) : root.replaceAll('/', '-');
  return { projects: { [root]: { ...(!isNamed && { name }), targets } } };
}

export const createNodes: CreateNodes = [
  `**/{${CONFIG_NAMES.join(',')}}`,
  async (configFiles, options, { workspaceRoot }) => {
    const { targetName = 'clc' } = fields<NxPluginOptions>({ targetName: text })(options ?? {}, '');
    const partialResults: [string, Nodes][] = [];
    const errors: [string, unknown][] = [];
    for (const file of configFiles) {
      await nodesOf(join(workspaceRoot, file), targetName, workspaceRoot).then(
        (nodes) => partialResults.push([file, nodes]),
        (error) => errors.push([file, error]),
      );
    }
    if (errors.length === 0) return partialResults;
    // Nx knows this error by its name. It blames each bad file, and keeps the projects of the others.
    throw Object.assign(new Error('some config files are wrong'), {
      name: 'AggregateCreateNodesError',
      errors,
      partialResults,
    });
  },
];
