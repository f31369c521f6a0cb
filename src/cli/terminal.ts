/** What the commands do with their process: its output, its errors and its exit. */

import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import { claimProcess } from '../driver/workers/v8-flags.ts';
import { badInput, CompileError, type Diagnostic, formatDiagnostic } from '../support/errors.ts';
import { type FileContent, writeFileAtomic } from '../support/write-file.ts';

/** Short for a file under the working directory, and absolute for any other. */
export function displayPath(path: string): string {
  const short = isAbsolute(path) ? relative(process.cwd(), path) || '.' : path;
  return short.startsWith('..') ? path : short;
}

export function printDiagnostics(diagnostics: Diagnostic[], severity: 'error' | 'warning'): void {
  for (const each of diagnostics) console.error(formatDiagnostic({ ...each, file: displayPath(each.file) }, severity));
}

/** Bad input is told by its diagnostics. Anything else is a fault of ours, and keeps its stack. */
export function printError(error: unknown): void {
  if (error instanceof CompileError) printDiagnostics(error.diagnostics, 'error');
  else console.error(error);
}

/** Runs `access`, and turns a refusal by the file system into a diagnostic about `file`. */
export function writing<T>(file: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw badInput(`cannot write the file: ${message.split(',')[0]}`, { file, line: 0, column: 0 });
  }
}

export function protectInputs(output: string, inputs: string[]): void {
  const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : '');
  const destination = real(output);
  if (destination && inputs.some((input) => real(input) === destination)) {
    throw badInput('this file is an input, and would be overwritten', { file: output, line: 0, column: 0 });
  }
}

/** Writes to `file`, whole or not at all; without one, or for `-`, to standard output. Never replaces one of `inputs`. */
export function writeOutput(file: string | undefined, content: FileContent, inputs: string[]): void {
  if (file === undefined || file === '-' || file === '/dev/stdout') {
    process.stdout.write(content);
    return;
  }
  writing(file, () => {
    protectInputs(file, inputs);
    writeFileAtomic(file, content);
  });
}

/** Runs a command, whose result is the exit status. */
export async function runCommand(main: (argv: string[]) => Promise<number>): Promise<void> {
  claimProcess();
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') console.error(`error: cannot write to standard output: ${error.message}`);
    process.exit(1);
  });
  process.exitCode = await main(process.argv.slice(2)).catch((error) => {
    printError(error);
    return 1;
  });
}
