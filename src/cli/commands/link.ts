import { toSourceOptions } from '../../config/settings.ts';
import { Build } from '../../driver/build.ts';
import { depfile } from '../../generate/depfile.ts';
import { type Command, defineCommand } from '../command.ts';
import { UsageError } from '../getopt.ts';
import { RUN_OPTIONS, readSources, SOURCE_OPTIONS } from '../setting-options.ts';
import { printDiagnostics, writeOutput } from '../terminal.ts';

export const command: Command = defineCommand({
  usage: '[options] -o <output> <file>... [-- <clang arguments>]',
  description: `Links .spv modules and .cl files, each compiled on its own, into one SPIR-V module.

  clc link ops.cl math.spv -o ops.spv`,
  options: {
    out: { short: 'o', value: 'file', help: 'The linked module' },
    depfile: { value: 'file', exact: true, help: 'Write the files that --out depends on, for make or ninja' },
    'create-library': { help: 'Keep the exports, and allow imports that nothing defines' },
    ...SOURCE_OPTIONS,
    ...RUN_OPTIONS,
  },
  async run(line) {
    if (!line.has('out')) throw new UsageError('no output file; give --out');
    const { files, settings } = await readSources(line);
    const build = new Build({ ...toSourceOptions([files[0]], settings), link: files.slice(1) });
    const { spirv } = await build.program({ createLibrary: line.has('create-library'), standalone: true });
    const { warnings, dependencies } = build.report();
    printDiagnostics(warnings, 'warning');
    if (line.has('depfile'))
      writeOutput(line.last('depfile'), depfile([line.last('out')!], dependencies), dependencies);
    writeOutput(line.last('out'), spirv, dependencies);
    return 0;
  },
});
