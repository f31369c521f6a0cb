import { DeviceError } from '../device/errors.ts';
import { packageVersion } from '../driver/cache/installation.ts';
import { showProgress } from '../driver/workers/progress.ts';
import type { Command } from './command.ts';
import { helpColumns, UsageError } from './getopt.ts';

const COMMANDS: Record<string, { summary: string; load(): Promise<{ command: Command }> }> = {
  compile: { summary: 'Compile one source to one file', load: () => import('./commands/compile.ts') },
  link: { summary: 'Link SPIR-V modules and OpenCL C files', load: () => import('./commands/link.ts') },
  inspect: {
    summary: "Show a source's interface, or any stage of its compile",
    load: () => import('./commands/inspect.ts'),
  },
  generate: { summary: 'Write everything that the config file lists', load: () => import('./commands/generate.ts') },
  types: { summary: "Write the types of a project's kernel imports", load: () => import('./commands/types.ts') },
  devices: {
    summary: 'List the OpenCL devices, and the platform of each',
    load: () => import('./commands/devices.ts'),
  },
  selftest: { summary: 'Compare a device with the simulator', load: () => import('./commands/selftest.ts') },
};

const USAGE = `Usage: clc <command> [options]

Compiles OpenCL C and SPIR-V to Intel GPU machine code.

Commands:
${helpColumns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}
'clc <command> --help' lists a command's options, and 'clc --version' shows the version.`;

/** Exits with 1 when the input is at fault, and with 2 when the command line is. */
export async function clc([name, ...argv]: string[]): Promise<number> {
  if (name === 'help' && argv.length > 0) return clc([argv[0], '--help']);
  const asksVersion = ['--version', '-v', '-V'].includes(name);
  if (asksVersion || ['help', '--help', '-h'].includes(name)) {
    console.log(asksVersion ? packageVersion() : USAGE);
    return 0;
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    console.error(name === undefined ? USAGE : `clc: unknown command '${name}'\n\n${USAGE}`);
    return 2;
  }
  if (process.stderr.isTTY) showProgress(console.error);
  try {
    return await (await COMMANDS[name].load()).command(name, argv);
  } catch (error) {
    if (error instanceof DeviceError) {
      console.error(`clc ${name}: ${error.message}`);
      return 1;
    }
    if (!(error instanceof UsageError)) throw error;
    console.error(`clc ${name}: ${error.message}\nTry 'clc ${name} --help'.`);
    return 2;
  }
}
