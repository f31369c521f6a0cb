/** The drop-in for Mesa 24.1's `intel_clc`. Scripts match on its messages, so they and their order are Mesa's. */

import { readFileSync } from 'node:fs';
import { Build } from '../driver/build.ts';
import { buildKernels, describeEntryPoints } from '../driver/compile.ts';
import { finishLibrary } from '../driver/compile-library.ts';
import { CONTAINERS } from '../driver/containers.ts';
import {
  checkCompileOptions,
  checkLibraryOptions,
  checkSourceOptions,
  type SourceOptions,
} from '../driver/options/options.ts';
import { absolutePath } from '../driver/options/paths.ts';
import type { Program } from '../driver/steps/program.ts';
import { LLVM_VERSION } from '../frontend/clang/clang-identity.ts';
import { depfile } from '../generate/depfile.ts';
import { PLATFORMS, targetFor } from '../hardware/targets.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { decodeText } from '../support/decode-text.ts';
import { cacheSetting, exitStatusOf, parseAs, Refusal, requireReadable } from './drop-in.ts';
import { type CommandLine, describeOptions, type OptionTable } from './getopt.ts';
import { printDiagnostics, writeOutput } from './terminal.ts';

const MESA_PLATFORMS = PLATFORMS.filter((platform) => CONTAINERS.mesa.serves(targetFor(platform)));

const OPTIONS = {
  help: { short: 'h', help: 'Show this help' },
  entrypoint: { short: 'e', value: 'name', help: 'The kernel to compile' },
  platform: { short: 'p', value: 'name', help: `The GPU: ${MESA_PLATFORMS.join(', ')}` },
  prefix: { value: 'prefix', help: 'What the names in the C header start with' },
  in: { short: 'i', value: 'file', help: 'An OpenCL C file, joined to those before it; or one .spv file' },
  out: { short: 'o', value: 'file', help: 'Write the header here instead of to standard output' },
  spv: { short: 's', value: 'file', help: 'Also write the SPIR-V' },
  text: { short: 't', value: 'file', help: 'Also write the joined inputs' },
  nir: { short: 'n', help: 'Make a library of serialized NIR instead of machine code' },
  'gfx-version': { short: 'g', value: 'version', help: 'The graphics version for --nir: 8, 9, 11, 12 or 20' },
  'llvm17-wa': { short: 'L', help: 'Accepted, and not needed' },
  'llvm-version': { short: 'M', help: 'Show the version of LLVM' },
  verbose: { short: 'v', help: 'Show facts about the kernel' },
  depfile: { value: 'file', exact: true, help: 'Write the files that --out depends on, for make or ninja' },
  fp64: { exact: true, help: 'Accept double' },
  'self-contained': { exact: true, help: "Write a header that needs nothing from Mesa's tree" },
} satisfies OptionTable<string>;

type Line = CommandLine<keyof typeof OPTIONS>;

const USAGE = `Usage: intel_clc [options] -- [clang args]\nOptions:\n${describeOptions(OPTIONS)}`.trimEnd();

/** GPUs before Gfx12, which Mesa knows by name. */
const OLDER_PLATFORMS = 'lpt brw g4x ilk snb ivb hsw byt bdw chv skl bxt kbl aml glk cfl whl cml icl ehl jsl'.split(
  ' ',
);

const withUsage = (message: string): Refusal => new Refusal(`${message}\n${USAGE}`);

function sourceOptions(line: Line): SourceOptions {
  const files = line.all('in');
  if (files.length === 0) throw withUsage('No input file(s).');
  if (line.has('depfile') && !line.has('out')) throw withUsage('--depfile needs --out.');
  requireReadable(files);
  // Mesa's tool compiles the joined text as a file of the working directory, and so finds quoted headers there.
  const flags = ['-cl-std=CL1.2', '-iquote.', ...line.operands, ...line.rest].filter((flag) => flag !== '');
  return checkSourceOptions({ files, flags, fp64: line.has('fp64'), cache: cacheSetting() }, '');
}

function joinedText(files: string[]): string {
  return files
    .map((file) => decodeText(readFileSync(absolutePath(file))))
    .reduce((joined, text) => (joined === '' || joined.endsWith('\n') ? joined + text : `${joined}\n${text}`));
}

function kernelInfo({ progData: data }: Kernel): string {
  const facts = {
    uses_barrier: Number(data.usesBarrier),
    uses_num_work_groups: Number(data.usesNumWorkGroups),
    uses_inline_data: 0,
    local_size: data.localSize.join('x'),
    curb_read_length: data.curbReadLength,
    total_scratch: data.totalScratch,
    total_shared: data.totalShared,
    program_size: data.programSize,
    const_data_size: data.constDataSize,
    uses_atomic_load_store: Number(data.usesAtomicLoadStore),
    dispatch_grf_start_reg: 0,
  };
  const lines = Object.entries(facts).map(([name, value]) => `   ${name.padEnd(22)} : ${value}`);
  return ['kernel info:', ...lines].join('\n');
}

const gfxVersionOf = (line: Line): number => Number.parseInt(line.last('gfx-version') ?? '', 10) || 0;

async function libraryHeader(line: Line, source: SourceOptions, build: Build, program: Program): Promise<string> {
  const gfxVersion = gfxVersionOf(line);
  if (!gfxVersion) throw withUsage('No target Gfx version specified.');
  const options = checkLibraryOptions({ ...source, gfxVersion, prefix: line.last('prefix') }, '');
  return (await finishLibrary(build, program, options)).header;
}

function platformOf(line: Line): string {
  const platform = line.last('platform');
  if (platform === undefined) throw withUsage('No target platform name specified.');
  const name = platform.toLowerCase();
  if (MESA_PLATFORMS.some((known) => known === name)) return name;
  if (PLATFORMS.some((known) => known === name)) {
    throw new Refusal(
      `Mesa has no kernels of this kind for ${name}\nnote: \`clc compile --platform ${name}\` writes a zebin`,
    );
  }
  const reason = OLDER_PLATFORMS.includes(name)
    ? 'Platform currently not supported.'
    : `Invalid target platform name: ${platform}`;
  throw new Refusal(`${reason}\nnote: the platforms are: ${MESA_PLATFORMS.join(', ')}`);
}

async function kernelHeader(line: Line, source: SourceOptions, build: Build, program: Program): Promise<string> {
  const platform = platformOf(line);
  if (gfxVersionOf(line)) {
    // The spelling is Mesa's.
    console.error('WARNING: Ignorining unnecessary parameter for gfx version, using version based on platform.');
  }
  const entry = line.last('entrypoint');
  if (entry === undefined) throw withUsage('No entry-point name specified.');
  if (!program.kernelNames.includes(entry)) {
    throw new Refusal(`Kernel entrypoint ${entry} not found\nnote: ${describeEntryPoints(program)}`);
  }
  const header = { emit: 'header', prefix: line.last('prefix'), selfContained: line.has('self-contained') };
  const [{ kernel }] = await buildKernels(
    build,
    program,
    checkCompileOptions({ ...source, ...header, platform, abi: 'mesa', entry }, ''),
  );
  if (line.has('verbose')) console.log(kernelInfo(kernel as Kernel));
  return kernel.header!;
}

async function run(line: Line): Promise<void> {
  const question = line.options.find(({ name }) => name === 'help' || name === 'llvm-version');
  if (question) return console.log(question.name === 'help' ? USAGE : LLVM_VERSION);

  const source = sourceOptions(line);
  if (line.has('text')) writeOutput(line.last('text'), joinedText(source.files), source.files);
  const build = new Build(source);
  const program = await build.program({ nir: line.has('nir'), kernelsOnly: !line.has('nir') && !line.has('spv') });
  const { warnings, dependencies } = build.report();
  printDiagnostics(warnings, 'warning');
  if (line.has('spv')) writeOutput(line.last('spv'), program.spirv, dependencies);

  const header = await (line.has('nir') ? libraryHeader : kernelHeader)(line, source, build, program);
  if (line.has('depfile')) writeOutput(line.last('depfile'), depfile([line.last('out')!], dependencies), dependencies);
  writeOutput(line.last('out'), header, dependencies);
}

export const intelClc = (argv: string[]): Promise<number> =>
  exitStatusOf(() => run(parseAs('intel_clc', OPTIONS, USAGE, argv)));
