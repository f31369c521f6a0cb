/** A place in the user's source. Lines and columns count from 1; 0 means that the input has none. */
export interface SourcePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic extends SourcePosition {
  readonly message: string;
}

export function diagnosticAt(position: SourcePosition | null | undefined, message: string): Diagnostic {
  return { file: position?.file ?? '', line: position?.line ?? 0, column: position?.column ?? 0, message };
}

export function formatDiagnostic({ file, line, column, message }: Diagnostic, severity = 'error'): string {
  const place = [file, line, line && column].filter(Boolean).join(':');
  return `${place && `${place}: `}${severity}: ${message}`;
}

/** `diagnostic` with its file, and those of the notes in its message, passed through `map`. */
export function mapDiagnosticPaths(diagnostic: Diagnostic, map: (path: string) => string): Diagnostic {
  const message = diagnostic.message.replace(/(?<=\n).+?(?=:\d+:\d+: note: )/g, (path) => map(path));
  return { ...diagnostic, file: diagnostic.file && map(diagnostic.file), message };
}

/** The input is wrong, or uses something that this compiler does not support. */
export class CompileError extends Error {
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join('\n'));
    this.name = 'CompileError';
    this.diagnostics = diagnostics;
  }
}

/** A broken invariant: a fault in this compiler, never in its input. */
export class InternalError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(`internal error: ${message}`, options);
    this.name = 'InternalError';
  }
}

export function badInput(message: string, position?: SourcePosition | null): CompileError {
  return new CompileError([diagnosticAt(position, message)]);
}

/** Valid input that needs a missing feature. `feature` is a noun phrase, such as "printf". */
export function unsupported(feature: string, position?: SourcePosition | null): CompileError {
  return badInput(`not supported: ${feature}`, position);
}

export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new InternalError(message);
}

/** Runs `action`, and gives `position` to each of its diagnostics that has no place of its own. */
export function withPlace<Result>(position: SourcePosition | null, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof CompileError) || error.diagnostics.every(({ file }) => file)) throw error;
    throw new CompileError(error.diagnostics.map((each) => (each.file ? each : diagnosticAt(position, each.message))));
  }
}

export const FP64_HINT = 'doubles are opt-in: set the fp64 option (?fp64 on an import, --fp64 on the command line)';
