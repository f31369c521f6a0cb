/**
 * Estimates how many tokens a source expands to, without expanding it. Conditions and pasting are ignored, so the
 * result is a reason to look closer, and no proof.
 */

import { COMMENT } from './source-tokens.ts';

const DIRECTIVE = /^[ \t]*#.*/gm;
const DEFINE = /^\s*#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)/;
const TOKEN = /\w+|[(),\n]/g;
/** A longer chain of macros counts as one token. */
const MAX_DEPTH = 500;

interface Macro {
  readonly parameters?: string[];
  readonly body: string;
}

/** An expansion's own tokens, and then how often it repeats each argument. */
type Size = number[];

/** An open parenthesis, and how often what stands around it is repeated. */
interface Group {
  readonly size?: Size;
  readonly outerRepeats: number;
  argument: number;
}

const repeatsIn = ({ size, outerRepeats, argument }: Group): number =>
  size ? outerRepeats * size[Math.min(argument, size.length - 1)] : outerRepeats;

class Estimate {
  /** The line of the largest expansion outside macros. */
  worst = { tokens: 0, line: 0 };

  private readonly macros: Map<string, Macro>;
  private readonly sizes = new Map<string, Size>();

  constructor(macros: Map<string, Macro>) {
    this.macros = macros;
  }

  private sizeOf(name: string, depth: number): Size | undefined {
    const macro = this.macros.get(name);
    if (macro && !this.sizes.has(name) && depth < MAX_DEPTH) {
      // A macro does not expand within itself.
      this.sizes.set(name, [1]);
      this.sizes.set(name, this.measure(macro, depth + 1));
    }
    return this.sizes.get(name);
  }

  measure({ body, parameters = [] }: Macro, depth: number): Size {
    const total: Size = [0, ...parameters.map(() => 0)];
    const groups: Group[] = [{ outerRepeats: 1, argument: 0 }];
    let called: Size | undefined;
    let line = 1;
    for (const [token] of body.matchAll(TOKEN)) {
      const repeats = repeatsIn(groups.at(-1)!);
      if (token === '\n') line++;
      else if (token === '(') groups.push({ size: called, outerRepeats: repeats, argument: 1 });
      else if (token === ',') groups.at(-1)!.argument++;
      else if (token === ')') groups.length = Math.max(groups.length - 1, 1);
      else {
        const parameter = parameters.indexOf(token);
        const size = parameter < 0 ? this.sizeOf(token, depth) : undefined;
        const tokens = repeats * (size?.[0] ?? 1);
        total[parameter + 1] += tokens;
        if (depth === 0 && tokens > this.worst.tokens) this.worst = { tokens, line };
        called = size && size.length > 1 ? size : undefined;
      }
      if (token === '(') called = undefined;
    }
    return total;
  }
}

/** The tokens that the source's macros make, and the line that makes the most. */
export function estimateExpansion(source: string): { tokens: number; line: number } {
  if (!source.includes('define')) return { tokens: 0, line: 0 };
  const lineEnds = (text: string): string => text.replace(/[^\n]+/g, '');
  // A directive's continued lines are joined, and its line ends follow it.
  const joined = source
    .replace(COMMENT, (comment) => ` ${lineEnds(comment)}`)
    .replace(/^[ \t]*#(?:.*\\\r?\n)+.*/gm, (lines) => lines.replace(/\\\r?\n/g, ' ') + lineEnds(lines));
  const macros = new Map<string, Macro>();
  const code = joined.replace(DIRECTIVE, (directive) => {
    const [, name, list, body] = DEFINE.exec(directive) ?? [];
    if (name) macros.set(name, { parameters: list?.replace('...', '__VA_ARGS__').match(/\w+/g) ?? undefined, body });
    return '';
  });
  const estimate = new Estimate(macros);
  const [tokens] = estimate.measure({ body: code }, 0);
  return { tokens, line: estimate.worst.line };
}
