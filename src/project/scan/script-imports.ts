import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import jsTokens, { type JSXToken, type Token } from 'js-tokens';
import { decodeText } from '../../support/decode-text.ts';
import { ifReadable } from './if-readable.ts';

const INSIGNIFICANT = /^(?:WhiteSpace|LineTerminatorSequence|\w+Comment)$/;
/** The last three tokens before a specifier. */
const BEFORE_SPECIFIER = /(?:^|[^.] )(?:from|import|(?:import|require) \()$/;
/** Every import has this in its text. Most lie at the top of their files, and the rest need not be read as tokens. */
const MAY_IMPORT = /\b(?:from|import|require)[\s(]*["'`/]/g;
const SCRIPT_BLOCK = /<!--.*?-->|<script\b(?:"[^"]*"|[^">])*>(.*?)<\/script|^\s*---(.*?)\n---/gs;

/** The specifiers that a script imports, spelled as TypeScript sees them. */
export function scriptImports(script: string): string[] {
  const text = ifReadable(() => decodeText(readFileSync(script))) ?? '';
  const extension = extname(script);
  if (!['.vue', '.svelte', '.astro'].includes(extension)) return importsIn(text, !extension.endsWith('ts'));
  return [...text.matchAll(SCRIPT_BLOCK)].flatMap(([, element, frontMatter]) =>
    importsIn(element ?? frontMatter ?? '', false),
  );
}

function importsIn(code: string, jsx: boolean): string[] {
  const lastStart = [...code.matchAll(MAY_IMPORT)].at(-1)?.index ?? -1;
  const specifiers: string[] = [];
  let recent: string[] = [];
  let offset = 0;
  let tokensPastLast = 0;
  for (const token of jsx ? jsTokens(code, { jsx }) : jsTokens(code)) {
    offset += token.value.length;
    if (INSIGNIFICANT.test(token.type)) continue;
    if (offset > lastStart && ++tokensPastLast > 3) break;
    if (isText(token) && BEFORE_SPECIFIER.test(recent.join(' '))) {
      specifiers.push(token.value.slice(1, -1).replace(/\\(["'`\\])/g, '$1'));
    }
    recent = [...recent.slice(-2), /^(?:IdentifierName|Punctuator)$/.test(token.type) ? token.value : '_'];
  }
  return specifiers;
}

function isText(token: Token | JSXToken): boolean {
  return (token.type === 'StringLiteral' || token.type === 'NoSubstitutionTemplate') && token.closed;
}
