/**
 * A driver takes one source, so linked units go end to end, each with macros of its own. Clang finds what two of them
 * both declare: a header that reads the same in both is then declared once, and a private name is changed.
 */

import { CompileError, type Diagnostic, unsupported } from '../../support/errors.ts';
import { hiddenBuiltins, neededDeclarations } from '../builtin-declarations.ts';
import { DESCRIBING_OPTIONS } from '../code-options.ts';
import { compileUnit, type TranslationUnit, withPreprocessedSource } from '../translation-unit.ts';
import { inlineIncludes } from './inline-includes.ts';
import { type PreprocessedLine, preprocessedLines } from './preprocessed-lines.ts';

const CLASH = /^(redefinition|conflicting types|typedef redefinition|(non-)?static declaration|use of .* tag type)/;
const EXTERNAL_NAME = /^(?:declare|define(?! internal)).*?@(\w+)\(|^@(\w+) = (?!internal|private)/gm;

async function compileLines(unit: TranslationUnit, lines: PreprocessedLine[]): Promise<string> {
  const text = lines.map((line) => `${line.text}\n`).join('');
  const declarations = neededDeclarations(text, hiddenBuiltins(text), unit);
  return (await compileUnit({ ...withPreprocessedSource(unit, text), declarations }, DESCRIBING_OPTIONS)).text;
}

/** The first error in `text`, with the name that it points at. */
async function firstError(unit: TranslationUnit, text: string): Promise<(Diagnostic & { name: string }) | undefined> {
  const lines = await preprocessedLines(unit, text);
  try {
    await compileLines(unit, lines);
    return undefined;
  } catch (error) {
    if (!(error instanceof CompileError) || !error.diagnostics[0].line) throw error;
    const [{ line, column, message }] = error.diagnostics;
    const place = lines[line - 1];
    return {
      ...place,
      column: 0,
      message: message.split('\n')[0],
      name: /^\w*/.exec(place.text.slice(column - 1))![0],
    };
  }
}

const codeIn = (file: string, lines: PreprocessedLine[]): string =>
  lines.flatMap((line) => (line.file === file ? [line.text] : [])).join('\n');

/** A unit's text, after which every macro is as it was before. */
function isolated(unit: TranslationUnit, root: string, shared: Set<string>, renamed: Map<string, string>): string {
  const { text, macros } = inlineIncludes(unit, root, shared);
  const pragmas = (verb: string): string[] =>
    [...new Set([...macros, ...renamed.keys()])].map((name) => `#pragma ${verb}_macro("${name}")\n`);
  const renames = [...renamed].map(([name, replacement]) => `#undef ${name}\n#define ${name} ${replacement}\n`);
  return [...pragmas('push'), ...renames, text, ...pragmas('pop')].join('');
}

export async function joinUnits(units: TranslationUnit[], root: string): Promise<string> {
  const earlierUnits: PreprocessedLine[][] = [];
  let joined = '';
  for (const [index, unit] of units.entries()) {
    const [shared, renamed] = [new Set<string>(), new Map<string, string>()];
    const own = await preprocessedLines(unit, inlineIncludes(unit, root).text);
    const external = Array.from((await compileLines(unit, own)).matchAll(EXTERNAL_NAME), ([, a, b]) => a ?? b);
    const isShared = (file: string): boolean => earlierUnits.some((lines) => codeIn(file, lines) === codeIn(file, own));
    const canRename = (name: string): boolean =>
      /^(?!__clc_)\w/.test(name) && !external.includes(name) && !renamed.has(name);
    for (;;) {
      const error = await firstError(unit, joined + isolated(unit, root, shared, renamed));
      if (!error) break;
      const { file, name, message } = error;
      if (!shared.has(file) && isShared(file)) shared.add(file);
      else if (CLASH.test(message) && canRename(name)) renamed.set(name, `__clc_${index}_${name}`);
      else {
        const remedy = 'declare what they share in one header, and give the rest names of their own';
        throw unsupported(`emit=source for linked files that cannot be one source (${message}); ${remedy}`, error);
      }
    }
    joined += isolated(unit, root, shared, renamed);
    earlierUnits.push(own);
  }
  return joined;
}
