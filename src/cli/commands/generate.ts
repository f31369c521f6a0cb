import { dirname, relative, resolve } from 'node:path';
import type { ResolvedConfig } from '../../config/config.ts';
import { CONFIG_NAMES, loadConfig } from '../../config/load-config.ts';
import { mergeSettings } from '../../config/settings.ts';
import type { BuildInputs } from '../../driver/build-error.ts';
import { depfile } from '../../generate/depfile.ts';
import { type Generated, generate } from '../../generate/generate.ts';
import { jobsDigest } from '../../generate/job-inputs.ts';
import { planJobs } from '../../generate/plan-jobs.ts';
import { waitForChange } from '../../generate/wait-for-change.ts';
import { badInput } from '../../support/errors.ts';
import { fileHolds, writeFileIfChanged } from '../../support/write-file.ts';
import { type Command, defineCommand } from '../command.ts';
import { type CommandLine, UsageError } from '../getopt.ts';
import { givenSettings, RUN_OPTIONS } from '../setting-options.ts';
import { displayPath, printDiagnostics, printError, protectInputs, writing } from '../terminal.ts';

type Line = CommandLine<string>;

async function readConfig(line: Line): Promise<ResolvedConfig> {
  const config = await loadConfig('.', line.last('config'));
  if (!config) throw badInput('no clc.config.json, .js or .ts in this folder; write one, or give --config');
  const defaults = mergeSettings(config.defaults, givenSettings(line));
  return { ...config, defaults, outDir: resolve(line.last('out-dir') ?? config.outDir) };
}

function check({ files, errors }: Generated): boolean {
  const stale = [...files].filter(([path, content]) => !fileHolds(path, content));
  for (const [path] of stale) console.error(`stale: ${displayPath(path)}`);
  if (stale.length > 0) console.error("Run 'clc generate' to bring the outputs up to date.");
  return stale.length + errors.length === 0;
}

function write({ files, errors, dependencies }: Generated, line: Line): boolean {
  const say = line.has('quiet') ? () => {} : console.log;
  for (const path of files.keys()) protectInputs(path, dependencies);
  const written = [...files].filter(([path, content]) => writing(path, () => writeFileIfChanged(path, content)));
  for (const [path] of written) say(`wrote ${displayPath(path)}`);
  if (errors.length > 0) return false;
  const depfilePath = line.last('depfile');
  if (depfilePath !== undefined) {
    // A build tool knows its outputs by their paths from the folder that it runs the command in.
    const rule = depfile(
      [...files.keys()].map((path) => relative('.', path)),
      dependencies,
    );
    writing(depfilePath, () => writeFileIfChanged(depfilePath, rule));
  }
  say(`${written.length} written, ${files.size - written.length} unchanged`);
  return true;
}

async function compileAll(line: Line): Promise<Generated> {
  const generated = await generate(await readConfig(line), line.all('only'));
  printDiagnostics(generated.warnings, 'warning');
  printDiagnostics(generated.errors, 'error');
  return generated;
}

async function printDigest(line: Line): Promise<number> {
  const config = await readConfig(line);
  console.log(await jobsDigest(planJobs(config, line.all('only')), dirname(config.file)));
  return 0;
}

async function watch(line: Line): Promise<never> {
  const configFiles = line.has('config') ? [line.last('config')!] : CONFIG_NAMES;
  let inputs: BuildInputs = { dependencies: [], missing: [] };
  for (;;) {
    const startMs = Date.now();
    try {
      const generated = await compileAll(line);
      inputs = generated;
      write(generated, line);
    } catch (error) {
      printError(error);
      // What the last good round read is still worth watching, but may be gone by now.
      const { dependencies = [], missing = [] } = error as Partial<BuildInputs>;
      const paths = [inputs.dependencies, inputs.missing, dependencies, missing].flat();
      inputs = { dependencies: [], missing: [...new Set(paths)] };
    }
    if (!line.has('quiet')) console.log('watching for changes');
    await waitForChange({ dependencies: inputs.dependencies, missing: [...inputs.missing, ...configFiles] }, startMs);
  }
}

export const command: Command = defineCommand({
  usage: '[options]',
  description: `Compiles the kernels and libraries that the config file lists, and writes their modules, types,
headers and raw blobs. A file that is up to date is left untouched.

  { "platforms": ["adl", "dg2"], "kernels": ["blit.cl", { "files": "ops.cl", "D": ["TILE=16"] }] }`,
  options: {
    'out-dir': { short: 'o', value: 'folder', help: "Write here, instead of to the config's outDir" },
    only: { value: 'name', help: 'Only the entry with this name (repeatable)' },
    watch: { short: 'w', help: 'Generate again whenever a source, a header or the config changes' },
    check: { help: 'Write nothing, and fail if an output is missing or stale' },
    depfile: { value: 'file', help: 'Write the files that the outputs depend on, for make or ninja' },
    digest: { help: 'Only print a hash of all that the outputs depend on, for a task runner' },
    quiet: { short: 'q', help: 'Print only warnings and errors' },
    ...RUN_OPTIONS,
  },
  async run(line) {
    if ((['watch', 'check', 'digest'] as const).filter((mode) => line.has(mode)).length > 1) {
      throw new UsageError('--watch, --check and --digest exclude each other');
    }
    if (line.has('digest')) return printDigest(line);
    if (line.has('watch')) return watch(line);
    const generated = await compileAll(line);
    return (line.has('check') ? check(generated) : write(generated, line)) ? 0 : 1;
  },
});
