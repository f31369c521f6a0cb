/** What both commands do with their process: its output, its errors and its exit. */
import { isAbsolute, relative } from 'node:path';
import { claimProcess } from '../driver/v8-flags.ts';
import { badInput, CompileError, type Diagnostic, formatDiagnostic } from '../support/errors.ts';
import { type FileContent, writeFileAtomic } from '../support/write-file.ts';

/** Short for a file under the working directory, and absolute for any other. */
export function displayPath(path: string): string {
  const short = isAbsolute(path) ? relative(process.cwd(), path) : path;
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

/** Writes to `file`, whole or not at all, or without one to standard output. */
export function writeOutput(file: string | undefined, content: FileContent): void {
  if (file === undefined) process.stdout.write(content);
  else writing(file, () => writeFileAtomic(file, content));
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
