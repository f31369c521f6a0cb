/** Diagnostics in the shapes that bundlers show. */

import { readFileSync } from 'node:fs';
import { decodeText } from '../support/decode-text.ts';
import { type Diagnostic, formatDiagnostic, type SourcePosition } from '../support/errors.ts';

export type Severity = 'error' | 'warning';

export interface BundlerMessage {
  message: string;
  id: string;
  loc?: SourcePosition;
  frame?: string;
}

const CONTEXT_LINES = 2;
const LONGEST_LINE = 160;

/** Rollup's shape has room for one place, so the diagnostics after the first are lines of the message. */
export function bundlerMessage([first, ...others]: Diagnostic[], severity: Severity): BundlerMessage {
  const { file, line, column } = first;
  const message = [first, ...others].map((diagnostic) => formatDiagnostic(diagnostic, severity)).join('\n');
  return line > 0 ? { message, id: file, loc: { file, line, column }, frame: codeFrame(first) } : { message, id: file };
}

/** For hosts that show a message and drop everything else. */
export function plainMessage(diagnostics: Diagnostic[], severity: Severity): string {
  return diagnostics
    .flatMap((diagnostic) => [formatDiagnostic(diagnostic, severity), codeFrame(diagnostic) ?? []])
    .flat()
    .join('\n');
}

/** The lines of a source file; none if it cannot be read, as when a SPIR-V file names a source that is elsewhere. */
export function sourceLines(file: string): string[] {
  try {
    return decodeText(readFileSync(file)).split(/\r\n?|\n/);
  } catch {
    return [];
  }
}

function codeFrame({ file, line, column }: SourcePosition): string | undefined {
  const lines = line > 0 ? sourceLines(file) : [];
  if (line < 1 || line > lines.length) return undefined;
  const first = Math.max(1, line - CONTEXT_LINES);
  const last = Math.min(lines.length, line + CONTEXT_LINES);
  const gutter = (label: number | string): string => `${String(label).padStart(String(last).length)} | `;

  // Clang counts columns in bytes.
  const before = Buffer.from(lines[line - 1]).toString('utf8', 0, Math.max(0, column - 1));
  const skipped = before.length < LONGEST_LINE ? 0 : before.length - LONGEST_LINE / 2;
  const frame = lines
    .slice(first - 1, last)
    .map((text, i) => gutter(first + i) + text.slice(skipped, skipped + LONGEST_LINE));
  frame.splice(line - first + 1, 0, `${gutter('')}${before.slice(skipped).replace(/[^\t]/g, ' ')}^`);
  return frame.map((text) => text.trimEnd()).join('\n');
}
