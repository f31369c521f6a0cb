/**
 * In C99 an `inline` definition only stands in for an external one, so clang emits none for a kernel, or for a function
 * that it must not inline. An OpenCL program has no other definition, so the word that would lose the body is removed.
 */

import { sourceTokens } from '../source-tokens.ts';

const INLINE = /\b(?:__)?inline(?:__)?\b/g;
const KERNEL = /^(?:__)?kernel(?:_exec)?$/;
const NEVER_INLINED = /\b(?:__)?(?:noinline|optnone)(?:__)?\b/g;
const OPTIMIZE_OFF = /^#\s*pragma\s+clang\s+optimize\s+off\b/gm;
const MACRO_WITH_SPECIFIER = /(?:#\s*define|^-D)(?:.|\\\r?\n)*?(?:inline|kernel|optnone|optimize)/m;

const hasInline = (text: string): boolean => text.search(INLINE) >= 0;

/** Keeps the columns. */
const overwrite = (text: string, words: RegExp, by = ''): string =>
  text.replace(words, (word) => by.padEnd(word.length));

function mendDeclaration(head: string): string {
  if (!hasInline(head)) return head;
  const words = Array.from(sourceTokens(head), ([token]) => token);
  if (words.includes('static')) return head;
  return words.some((word) => KERNEL.test(word)) ? overwrite(head, INLINE) : overwrite(head, NEVER_INLINED, 'unused');
}

/** Preprocessed source in which every function keeps its body. */
export function keepInlineBodies(source: string): string {
  if (!hasInline(source)) return source;
  const pieces: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of sourceTokens(source)) {
    if (token !== '{' && token !== '}' && token !== ';') continue;
    const piece = source.slice(start, index);
    pieces.push(depth === 0 ? mendDeclaration(piece) : piece);
    start = index;
    if (token !== ';') depth += token === '{' ? 1 : -1;
  }
  return overwrite(pieces.join('') + source.slice(start), OPTIMIZE_OFF);
}

/** Whether source that includes nothing may need `keepInlineBodies`. */
export const mayLoseInlineBodies = (source: string): boolean =>
  hasInline(source) && (MACRO_WITH_SPECIFIER.test(source) || keepInlineBodies(source) !== source);
