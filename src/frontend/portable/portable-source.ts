/** OpenCL C that another vendor's driver builds with no file and no `-D` or `-I`. See docs/source.md. */

import { dirname } from 'node:path';
import { CompileError, unsupported } from '../../support/errors.ts';
import type { TranslationUnit } from '../translation-unit.ts';
import { driverOptions, preamble } from './driver-options.ts';
import { inlineIncludes } from './inline-includes.ts';
import { joinUnits } from './join-units.ts';
import { type PreprocessedLine, preprocessedLines } from './preprocessed-lines.ts';
import { LITERAL } from './source-lines.ts';

export interface PortableSource {
  source: string;
  /** For `clBuildProgram`. */
  sourceOptions: string;
}

/** Strings are left out, as `__FILE__` may spell one path in two ways. */
const codeOf = (line?: PreprocessedLine): string | undefined => line?.text.replace(LITERAL, '""').replace(/\s/g, '');

/** Under our own macros, clang must read the same in the inlined text as in the files. */
async function checkInlining(unit: TranslationUnit, text: string): Promise<void> {
  const expected = await preprocessedLines(unit);
  const actual = await preprocessedLines(unit, text).catch((error) => {
    if (!(error instanceof CompileError)) throw error;
    throw unsupported(`emit=source for this file: ${error.diagnostics[0].message}`, error.diagnostics[0]);
  });
  const [wanted, got] = [expected, actual].map((lines) => lines.map(codeOf).join(''));
  if (wanted === got) return;
  const { file, line } = actual.find((each, i) => codeOf(each) !== codeOf(expected[i])) ?? actual.at(-1)!;
  throw unsupported('emit=source for code that changes when its headers are inlined', { file, line, column: 0 });
}

/** `units` are linked together. Files are named, in the source and in errors, from the folder of the first. */
export async function portableSource(units: TranslationUnit[]): Promise<PortableSource> {
  const [first] = units;
  const sourceOptions = driverOptions(first);
  const root = dirname(first.inputs[0]);
  const texts = units.map((unit) => inlineIncludes(unit, root).text);
  for (const [i, unit] of units.entries()) await checkInlining(unit, texts[i]);
  return { source: preamble(first) + (units.length > 1 ? await joinUnits(units, root) : texts[0]), sourceOptions };
}
