/** The runs of clang over one source. */

import { badInput, CompileError, type Diagnostic, FP64_HINT } from '../support/errors.ts';
import { LIMITS, type LimitName, limitReached } from '../support/limits.ts';
import type { Clang, ClangJob, ClangOutput } from './clang/clang.ts';
import { parseLog } from './clang/parse-log.ts';
import { SourceFiles } from './clang/source-files.ts';
import { PREPROCESSING_OPTIONS } from './code-options.ts';
import { EXTENSION_MACROS, languageOptions, prelude } from './language.ts';
import { estimateExpansion } from './macro-growth.ts';
import type { Flags } from './parse-flags.ts';

export interface TranslationUnit extends Pick<ClangJob, 'inputs' | 'files'> {
  readonly clang: Clang;
  readonly flags: Flags;
  readonly fp64: boolean;
  readonly runtimeFeatures: boolean;
  /** For the prelude. */
  readonly declarations: string;
  readonly keepsRestrict: boolean;
}

export interface ClangResult {
  readonly text: string;
  readonly warnings: Diagnostic[];
}

const NEEDS_FP64 = /'(?:__\w+ |const )*(?:(?:as_|convert_|atomic_)?double\w*)'|cl_khr_fp64|__opencl_c_fp64/;

/** Portable source defines these keywords away, as our prelude already has. */
const REDEFINES_RESTRICT = /^'_*restrict_*' macro redefined/;

/** Clang calls an extension unknown when it needs no pragma. */
const enablesOurExtension = (message: string): boolean =>
  EXTENSION_MACROS.some((name) => message.startsWith(`OpenCL extension '${name}' unknown`));

const LIMIT_MESSAGES: [string, LimitName][] = [
  ['#include nested too deeply', 'includeDepth'],
  ['bracket nesting level exceeded', 'nestingDepth'],
];

/** Puts clang's words in our terms where they leave the user guessing. */
function explain(diagnostic: Diagnostic, fp64: boolean): Diagnostic {
  const { message } = diagnostic;
  const [, limit] = LIMIT_MESSAGES.find(([start]) => message.startsWith(start)) ?? [];
  if (limit) return limitReached(limit, diagnostic).diagnostics[0];
  if (fp64 || !NEEDS_FP64.test(message)) return diagnostic;
  return { ...diagnostic, message: message.replace(/$/m, `; ${FP64_HINT}`) };
}

function runClang(unit: TranslationUnit, codeOptions: string[], maxOutputBytes?: number): Promise<ClangOutput> {
  const { clang, inputs, files, flags } = unit;
  const options = [...codeOptions, ...languageOptions(flags.version, unit.fp64), ...flags.options];
  return clang.run({
    inputs,
    files,
    options,
    maxOutputBytes,
    pathOptions: flags.pathOptions,
    prelude: prelude(unit.runtimeFeatures, unit.declarations, unit.keepsRestrict),
  });
}

export async function compileUnit(unit: TranslationUnit, codeOptions: string[]): Promise<ClangResult> {
  const { succeeded, text, log } = await runClang(unit, codeOptions);
  const { errors, warnings } = parseLog(log, unit.clang.hostPath);
  if (errors.length > 0) throw new CompileError(errors.map((error) => explain(error, unit.fp64)));
  if (!succeeded) throw badInput(`clang failed: ${log.trim()}`, { file: unit.inputs[0], line: 0, column: 0 });
  const usersOwn = warnings.filter(({ message }) => !REDEFINES_RESTRICT.test(message) && !enablesOurExtension(message));
  return { text, warnings: usersOwn.map((warning) => explain(warning, unit.fp64)) };
}

/** What a trial may write beyond the source itself. */
const TRIAL_OUTPUT_BYTES = 1 << 20;
const LARGE_EXPANSION_TOKENS = 5000;

/**
 * Clang takes minutes to run out of memory on macros that grow exponentially. An input that seems to have such macros
 * is preprocessed on trial, which it passes if they are never expanded. Returns whether macros make most of a large input.
 */
export async function checkMacroGrowth(unit: TranslationUnit, sources: string[]): Promise<boolean> {
  const estimates = sources.map((source, i) => ({ ...estimateExpansion(source), file: unit.inputs[i], column: 0 }));
  const suspect = estimates.find(({ tokens }) => tokens > LIMITS.macroTokens.max);
  if (!suspect || !unit.clang.isBounded)
    return estimates.some(({ tokens }, i) => tokens > Math.max(LARGE_EXPANSION_TOKENS, sources[i].length));
  try {
    await runClang(unit, PREPROCESSING_OPTIONS, sources.join('').length + TRIAL_OUTPUT_BYTES);
  } catch (error) {
    const { file, line, column } = suspect;
    throw error instanceof CompileError ? limitReached('macroTokens', { file, line, column }) : error;
  }
  return false;
}

/** The user's part of the preprocessed source, with `#line` directives. */
export async function preprocess(unit: TranslationUnit): Promise<ClangResult> {
  const { text, warnings } = await compileUnit(unit, PREPROCESSING_OPTIONS);
  const isUsers = (part: string) => unit.clang.hostPath(/"(.*)"/.exec(part)?.[1] ?? '') !== '';
  return {
    text: text
      .split(/^(?=#line )/m)
      .filter(isUsers)
      .join(''),
    warnings,
  };
}

/** The unit that compiles `text`, which comes from `preprocess`, in place of its inputs. */
export function withPreprocessedSource(unit: TranslationUnit, text: string): TranslationUnit {
  const [input] = unit.inputs;
  const options = unit.flags.options.filter((option) => !/^-[DU]/.test(option));
  return {
    ...unit,
    inputs: [input],
    files: SourceFiles.inMemory(input, Buffer.from(text, 'latin1')),
    // Clang forgives doubled parentheses only while it can see that they come from a macro.
    flags: { ...unit.flags, options: [...options, '-Wno-parentheses-equality'], pathOptions: [] },
  };
}
