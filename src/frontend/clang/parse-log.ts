import { isAbsolute, normalize } from 'node:path';
import { type Diagnostic, diagnosticAt, formatDiagnostic } from '../../support/errors.ts';

const LOG_LINE = /^(?:(.+?):(\d+):(\d+): )?(?:fatal )?(error|warning|note): (.*)$/;

/** An unmatched overload has a note for every candidate. */
const MAX_NOTES = 2;

/** Clang's messages. The first notes that point into the user's files become further lines of their message. */
export function parseLog(
  log: string,
  hostPath: (path: string) => string,
): { errors: Diagnostic[]; warnings: Diagnostic[] } {
  const entries: { severity: string; diagnostic: Diagnostic; notes: string[] }[] = [];
  for (const text of log.split(/\r?\n/)) {
    const match = LOG_LINE.exec(text);
    if (!match) continue;
    const [, path, line, column, severity, message] = match;
    const file = path ? hostPath(path) : '';
    const position = file
      ? { file: isAbsolute(file) ? normalize(file) : file, line: Number(line), column: Number(column) }
      : null;
    const diagnostic = diagnosticAt(position, message);
    if (severity !== 'note') entries.push({ severity, diagnostic, notes: [] });
    else if (position && !message.startsWith('candidate function'))
      entries.at(-1)?.notes.push(formatDiagnostic(diagnostic, 'note'));
  }
  const withSeverity = (wanted: string) =>
    entries
      .filter(({ severity }) => severity === wanted)
      .map(({ diagnostic, notes }) => ({
        ...diagnostic,
        message: [diagnostic.message, ...notes.slice(0, MAX_NOTES)].join('\n'),
      }));
  return { errors: withSeverity('error'), warnings: withSeverity('warning') };
}
