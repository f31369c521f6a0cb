import { Project } from '../../project/project.ts';
import { badInput } from '../../support/errors.ts';
import { type Command, defineCommand } from '../command.ts';
import { givenSettings, KERNEL_OPTIONS, RUN_OPTIONS, SOURCE_OPTIONS } from '../setting-options.ts';
import { displayPath, printDiagnostics } from '../terminal.ts';

export const command: Command = defineCommand({
  usage: '[options]',
  description: `Finds the kernel imports of the scripts under this folder, and writes their types as the plugin does.
Defaults that the plugin gets as options must be given here too, or be in the config file.

  clc types && tsc`,
  options: {
    out: { short: 'o', value: 'file', help: "Write here, instead of to the config's dts or clc-env.d.ts" },
    platform: KERNEL_OPTIONS.platform,
    abi: KERNEL_OPTIONS.abi,
    ...SOURCE_OPTIONS,
    ...RUN_OPTIONS,
  },
  async run(line) {
    const options = { ...givenSettings(line), config: line.last('config'), dts: line.last('out'), progress: false };
    const report = await new Project(options).writeTypes().catch((error: NodeJS.ErrnoException) => {
      throw error.syscall ? badInput(`cannot write the types: ${error.message}`) : error;
    });
    if (!report) throw badInput("the config file sets 'dts' to false; give --out");
    const { file, count, changed, warnings, unresolved, errors } = report;
    printDiagnostics([...unresolved, ...warnings], 'warning');
    printDiagnostics(errors, 'error');
    if (changed) console.log(`wrote ${displayPath(file)}`);
    else console.log(count > 0 ? `${displayPath(file)} is up to date` : 'no script imports a kernel');
    return errors.length > 0 ? 1 : 0;
  },
});
