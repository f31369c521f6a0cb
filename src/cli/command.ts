import { type CommandLine, describeOptions, getopt, type OptionTable, UsageError } from './getopt.ts';

export interface CommandSpec<Name extends string> {
  /** What follows the command's name in the usage line. A command that shows no `<file>` there takes none. */
  usage: string;
  description: string;
  options: OptionTable<Name>;
  run(line: CommandLine<Name | 'help'>): Promise<number>;
}

/** Takes the command's name and its arguments, and gives the exit status. */
export type Command = (name: string, argv: string[]) => Promise<number>;

export function defineCommand<Name extends string>({ usage, description, options, run }: CommandSpec<Name>): Command {
  const table = { ...options, help: { short: 'h', help: 'Show this help' } } as OptionTable<Name | 'help'>;
  return async (name, argv) => {
    // Else this would be read as `-c l-...`.
    const misplaced = argv.find((word) => word === '--' || word.startsWith('-cl-'));
    if (misplaced?.startsWith('-cl-')) throw new UsageError(`clang's arguments, such as '${misplaced}', go after '--'`);
    const line = getopt(table, argv);
    if (line.has('help')) {
      process.stdout.write(`Usage: clc ${name} ${usage}\n\n${description}\n\nOptions:\n${describeOptions(table)}`);
      return 0;
    }
    const [stray] = [...line.operands, ...line.rest];
    if (!usage.includes('<file>') && stray !== undefined) throw new UsageError(`unexpected argument '${stray}'`);
    if (usage.includes('<file>') && line.operands.length === 0) throw new UsageError('no input file');
    return run(line);
  };
}
