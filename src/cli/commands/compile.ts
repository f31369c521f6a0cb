import type { OutputKind } from '../../config/config.ts';
import { type ResolvedSettings, toBuildOptions } from '../../config/settings.ts';
import { Build } from '../../driver/build.ts';
import { chooseAbi } from '../../driver/options/choose-abi.ts';
import { type Artifacts, EXTENSIONS, makeArtifacts } from '../../generate/artifacts.ts';
import { depfile } from '../../generate/depfile.ts';
import { symbolClashes } from '../../output/symbol-clashes.ts';
import { diagnosticAt } from '../../support/errors.ts';
import { type Command, defineCommand } from '../command.ts';
import { UsageError } from '../getopt.ts';
import { KERNEL_OPTIONS, RUN_OPTIONS, readSources, requireTarget, SOURCE_OPTIONS } from '../setting-options.ts';
import { printDiagnostics, writeOutput } from '../terminal.ts';

const FORMATS = Object.keys(EXTENSIONS) as OutputKind[];

function formatOf(given: string | undefined, out: string | undefined): OutputKind {
  if (given === undefined && (out === undefined || out === '-')) return 'header';
  const name = out?.replace(/\.mjs$/, '.js').replace(/\.mts$/, '.ts');
  const format = FORMATS.find((kind) => (given === undefined ? name!.endsWith(EXTENSIONS[kind]) : kind === given));
  if (format) return format;
  const problem = given === undefined ? `the name '${out}' implies no format` : `unknown format '${given}'`;
  throw new UsageError(`${problem}; --format takes ${FORMATS.join(', ')}`);
}

/** SPIR-V is the same for every platform, and needs none. */
async function spirvArtifact(files: string[], settings: ResolvedSettings): Promise<Artifacts> {
  const build = new Build({ ...toBuildOptions(files, settings), platform: undefined });
  const { spirv } = await build.program({ nir: settings.nir });
  return { ...build.report(), artifacts: [{ kind: 'spirv', content: spirv }] };
}

function warnOfClashes(text: string): void {
  const clashes = symbolClashes([{ origin: 'the header', text }], '--prefix');
  printDiagnostics(
    clashes.map((message) => diagnosticAt(null, message)),
    'warning',
  );
}

export const command: Command = defineCommand({
  usage: '[options] <file>... [-- <clang arguments>]',
  description: `Compiles OpenCL C files, joined in order, or one .spv file. The output's name implies its format:
${FORMATS.map((kind) => `${EXTENSIONS[kind]} ${kind}`).join(', ')}.

  clc compile blit.cl -p adl -o blit.js
  clc compile ops.cl -p dg2 -e fill -D TILE=16 --self-contained -o fill.h
  clc compile ops.cl -p adl,dg2 -o ops.zebin
  clc compile helpers.cl --nir --gfx 12 -o helpers.h`,
  options: {
    out: { short: 'o', value: 'file', help: 'Write here, instead of a header to standard output' },
    format: { short: 'f', value: 'format', help: FORMATS.join(', ') },
    ...KERNEL_OPTIONS,
    ...SOURCE_OPTIONS,
    emit: { value: 'fields', help: "The fields of a module's kernels: isa, nir, spirv, asm, header, source" },
    prefix: { value: 'name', help: 'What the names in a C header start with' },
    'self-contained': { help: "Write a header that needs nothing from Mesa's tree" },
    nir: { help: 'Make a NIR library instead of kernels' },
    gfx: { value: 'version', help: 'The graphics version for --nir: 8, 9, 11, 12 or 20' },
    depfile: { value: 'file', help: 'Write the files that --out depends on, for make or ninja' },
    ...RUN_OPTIONS,
  },
  async run(line) {
    const out = line.last('out');
    const format = formatOf(line.last('format'), out);
    if (line.has('depfile') && out === undefined) throw new UsageError('--depfile needs --out');
    const { files, settings } = await readSources(line);
    if (format === 'zebin' && !line.has('abi')) settings.abi = 'zebin';
    if (format !== 'spirv') requireTarget(settings);
    const { artifacts, warnings, dependencies } = await (format === 'spirv'
      ? spirvArtifact(files, settings)
      : makeArtifacts(files, settings, [format]));
    printDiagnostics(warnings, 'warning');
    if (artifacts.length === 0) {
      throw new UsageError(`${settings.nir ? 'a NIR library' : `abi=${chooseAbi(settings)}`} has no ${format}`);
    }
    if (artifacts.length > 1) {
      const names = artifacts.map(({ kernel }) => kernel).join(', ');
      throw new UsageError(`the ${format} format holds one kernel; give --entry one of: ${names}`);
    }
    if (format === 'header') warnOfClashes(artifacts[0].content as string);
    if (line.has('depfile')) writeOutput(line.last('depfile'), depfile([out!], dependencies), dependencies);
    writeOutput(out, artifacts[0].content, dependencies);
    return 0;
  },
});
