/** Changes to the source that clang is given, which keep its meaning and its lines. */

import { SourceFiles } from '../clang/source-files.ts';
import { type TranslationUnit, withPreprocessedSource } from '../translation-unit.ts';
import { dropUnusedFunctions } from './drop-unused-functions.ts';
import { keepInlineBodies } from './keep-inline-bodies.ts';
import { tablesAsStrings } from './tables-as-strings.ts';

const withOptions = (unit: TranslationUnit, options: string[]): TranslationUnit => ({
  ...unit,
  flags: { ...unit.flags, options: [...unit.flags.options, ...options] },
});

/** The unit to compile in place of one that has been preprocessed to `source`, if any. */
export function editPreprocessed(
  unit: TranslationUnit,
  source: string,
  kernelsOnly: boolean,
): TranslationUnit | undefined {
  const { text, options } = tablesAsStrings(keepInlineBodies((kernelsOnly && dropUnusedFunctions(source)) || source));
  return text === source ? undefined : withOptions(withPreprocessedSource(unit, text), options);
}

/** The same for a unit whose inputs hold `sources`, and include nothing. */
export function editSelfContained(unit: TranslationUnit, sources: string[]): TranslationUnit | undefined {
  if (sources.length > 1) return undefined;
  const { text, options } = tablesAsStrings(sources[0]);
  if (text === sources[0]) return undefined;
  return withOptions({ ...unit, files: SourceFiles.inMemory(unit.inputs[0], Buffer.from(text, 'latin1')) }, options);
}
