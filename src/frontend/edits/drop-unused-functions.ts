/**
 * Clang compiles every function that is not `static`, and some programs include megabytes of them to call a few. This
 * finds the unused ones by name, in preprocessed source. A mistake would show as an undefined function.
 */

import { sourceTokens } from '../source-tokens.ts';

/** A pair of braces at file scope. */
interface Body {
  /** The words before a parenthesis in the head; none unless it is a function that can be dropped. */
  readonly names: string[];
  readonly start: number;
  end: number;
  readonly words: Set<string>;
}

/** Below this, the source is compiled as written, which keeps the columns of its diagnostics exact. */
const MIN_DROPPED_BYTES = 100_000;

const KEEPS_BODY = new Set(['kernel', '__kernel', '=']);

function findBodies(source: string): Body[] {
  const bodies: Body[] = [];
  let names: string[] = [];
  let [braces, parentheses, previous, isKept] = [0, 0, '', false];
  for (const { 0: token, index } of sourceTokens(source)) {
    if (braces > 0) {
      bodies.at(-1)!.words.add(token);
      if (token === '{') braces++;
      else if (token === '}' && --braces === 0) bodies.at(-1)!.end = index + 1;
    } else if (token === '{' || token === ';') {
      if (token === '{') {
        braces = 1;
        bodies.push({ names: isKept || previous !== ')' ? [] : names, start: index, end: index, words: new Set() });
      }
      [names, isKept] = [[], false];
    } else if (token === '(') {
      if (parentheses++ === 0 && /^(?!__attribute)\w/.test(previous)) names.push(previous);
    } else if (token === ')') {
      parentheses--;
    } else {
      isKept ||= KEEPS_BODY.has(token);
    }
    previous = token;
  }
  return bodies;
}

function unusedBodies(bodies: Body[]): Body[] {
  const byName = new Map<string, Body[]>();
  for (const body of bodies) for (const name of body.names) byName.set(name, [...(byName.get(name) ?? []), body]);
  const used = new Set(bodies.filter(({ names }) => names.length === 0));
  for (const { words } of used) for (const word of words) for (const body of byName.get(word) ?? []) used.add(body);
  return bodies.filter((body) => !used.has(body));
}

/** Turns each function that no kernel reaches into a prototype, keeping the lines. Undefined if that gains little. */
export function dropUnusedFunctions(preprocessed: string): string | undefined {
  if (preprocessed.length < MIN_DROPPED_BYTES) return undefined;
  const unused = unusedBodies(findBodies(preprocessed));
  if (unused.reduce((bytes, { start, end }) => bytes + end - start, 0) < MIN_DROPPED_BYTES) return undefined;
  const pieces = unused.map(({ start, end }, i) => {
    const lines = preprocessed.slice(start, end).replace(/^(?!#line ).+/gm, '');
    return `${preprocessed.slice(unused[i - 1]?.end ?? 0, start)};${lines}`;
  });
  return pieces.join('') + preprocessed.slice(unused.at(-1)!.end);
}
