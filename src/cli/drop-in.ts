/** What the stand-ins for Mesa's tools share. */

import { accessSync, constants } from 'node:fs';
import { absolutePath } from '../driver/options/paths.ts';
import { type CommandLine, getopt, type OptionTable, UsageError } from './getopt.ts';

/** Ends the run with the message exactly as it is. */
export class Refusal extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
  }
}

/** Refuses a bad option in the words of Mesa's tools. */
export function parseAs<Name extends string>(
  tool: string,
  table: OptionTable<Name>,
  usage: string,
  argv: string[],
): CommandLine<Name> {
  try {
    return getopt(table, argv);
  } catch (error) {
    throw error instanceof UsageError
      ? new Refusal(`${tool}: ${error.message}\nUnrecognized option.\n${usage}`)
      : error;
  }
}

export async function exitStatusOf(run: () => Promise<void>): Promise<number> {
  try {
    await run();
    return 0;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(error.message);
    return error.status;
  }
}

export function requireReadable(files: string[]): void {
  for (const file of files) {
    try {
      accessSync(absolutePath(file), constants.R_OK);
    } catch {
      throw new Refusal(`Failed to open ${file}`);
    }
  }
}

/** Mesa's build sets this variable to keep its tools from writing outside the build folder. */
export function cacheSetting(): false | undefined {
  return /^(1|true|y|yes)$/i.test(process.env.MESA_SHADER_CACHE_DISABLE ?? '') ? false : undefined;
}
