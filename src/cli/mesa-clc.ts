/** The drop-in for Mesa's `mesa_clc`, which makes one SPIR-V library of OpenCL C files for Mesa's other tools. */

import { Build } from '../driver/build.ts';
import { checkSourceOptions } from '../driver/options/options.ts';
import { valuedOption } from '../frontend/valued-options.ts';
import { depfile } from '../generate/depfile.ts';
import { cacheSetting, exitStatusOf, parseAs, Refusal, requireReadable } from './drop-in.ts';
import { type CommandLine, describeOptions, type OptionTable } from './getopt.ts';
import { SpelledPaths } from './spelled-paths.ts';
import { printDiagnostics, writeOutput } from './terminal.ts';

const OPTIONS = {
  help: { short: 'h', help: 'Show this help' },
  out: { short: 'o', value: 'file', help: 'The SPIR-V library' },
  depfile: { short: 'd', value: 'file', help: 'Write the files that --out depends on, for make or ninja' },
  '32bit': { help: 'Compile for 32-bit addresses' },
} satisfies OptionTable<string>;

type Line = CommandLine<keyof typeof OPTIONS>;

const USAGE = `Usage: mesa_clc [options] [input files] -- [clang args]\nOptions:\n${describeOptions(OPTIONS).trimEnd()}`;

/** Mesa's tool returns -1 from `main` when its input or its output is not named. */
const INCOMPLETE_STATUS = 255;

/** On either side of `--`, a word is clang's if it starts with a dash, and else a file. */
function sortWords({ operands, rest }: Line): { files: string[]; flags: string[] } {
  const words = [...operands, ...rest];
  const flags = words.filter((word) => word.startsWith('-'));
  const bare = flags.find((flag) => valuedOption(flag)?.joined === '');
  if (bare) throw new Refusal(`mesa_clc: write ${bare} and its value as one word; a word without a dash is an input`);
  return { files: words.filter((word) => !word.startsWith('-')), flags };
}

async function run(line: Line): Promise<void> {
  if (line.has('help')) return console.log(USAGE);
  const { files, flags } = sortWords(line);
  const out = line.last('out');
  if (files.length === 0) throw new Refusal(`No input file(s).\n${USAGE}`, INCOMPLETE_STATUS);
  if (out === undefined) throw new Refusal(`No output specified.\n${USAGE}`, INCOMPLETE_STATUS);
  requireReadable(files);

  const paths = new SpelledPaths(files, flags);
  const source = { files: files.slice(0, 1), link: files.slice(1), flags: ['-cl-std=CL1.2', ...paths.clangFlags()] };
  const build = new Build(checkSourceOptions({ ...source, fp64: true, cache: cacheSetting() }, ''));
  const mesaClc = { addressBits: line.has('32bit') ? 32 : 64 } as const;
  const { spirv } = await build.program({ mesaClc, createLibrary: true, standalone: true });
  const { warnings, dependencies } = build.report();
  printDiagnostics(warnings, 'warning');
  if (line.has('depfile')) {
    const spelled = dependencies.map((file) => paths.spell(file));
    writeOutput(line.last('depfile'), depfile([out], spelled, ' '), dependencies);
  }
  writeOutput(out, spirv, dependencies);
}

export const mesaClc = (argv: string[]): Promise<number> =>
  exitStatusOf(() => run(parseAs('mesa_clc', OPTIONS, USAGE, argv)));
