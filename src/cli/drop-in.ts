/** What the stand-ins for Mesa's tools share. */

import { accessSync, constants } from 'node:fs';
import { absolutePath } from '../driver/options/paths.ts';

/** Ends the run with the message exactly as it is. */
export class Refusal extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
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
