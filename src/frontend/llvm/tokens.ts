import { badInput, type CompileError } from '../../support/errors.ts';

/**
 * A string or a name, either with an optional prefix; a number; a comment; a whole list of plain integers, which may
 * have millions; or one other character.
 */
const TOKEN = /[%@!c]?"[^"]*"|[-+]?\d+\.\d*(?:e[-+]?\d+)?|[%@!#]?[-\w$.]+|;.*|\[i(?:16|32) [-\d, i]+\]|\S/g;

const BACKSLASH = 0x5c;

/** Far deeper than clang nests types and constants, and far shallower than the JavaScript stack. */
const MAX_NESTING = 400;

export function malformed(reason: string): CompileError {
  return badInput(`cannot read the LLVM IR from clang: ${reason}`);
}

/** The bytes of a quoted string, in which `\\` is a backslash and `\XX` any byte. */
export function stringBytes(token: string): Buffer {
  const bytes = Buffer.from(token.slice(token.indexOf('"') + 1, -1), 'latin1');
  const digit = (at: number): number => (bytes[at] & 0xf) + (bytes[at] >> 6) * 9;
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== BACKSLASH) bytes[length++] = bytes[at];
    else if (bytes[++at] === BACKSLASH) bytes[length++] = BACKSLASH;
    else bytes[length++] = 16 * digit(at) + digit(++at);
  }
  return bytes.subarray(0, length);
}

/** The name in `%name`, `@name` or their quoted forms. */
export const nameOf = (token: string): string => (token[1] === '"' ? stringBytes(token).toString() : token.slice(1));

/** A cursor over the tokens of one statement. */
export class Tokens {
  private readonly text: string;
  private readonly tokens: string[];
  private index = 0;
  private depth = 0;

  constructor(text: string) {
    this.text = text;
    this.tokens = text.match(TOKEN) ?? [];
    if (this.tokens.at(-1)?.[0] === ';') this.tokens.pop();
  }

  get atEnd(): boolean {
    return this.index >= this.tokens.length;
  }

  /** Empty at the end. */
  peek(ahead = 0): string {
    return this.tokens[this.index + ahead] ?? '';
  }

  next(): string {
    if (this.atEnd) throw this.error('more');
    return this.tokens[this.index++];
  }

  accept(token: string): boolean {
    if (this.tokens[this.index] !== token) return false;
    this.index++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.error(`'${token}'`);
  }

  name(sigil: '%' | '@'): string {
    if (this.peek()[0] !== sigil) throw this.error(`a ${sigil}name`);
    return nameOf(this.next());
  }

  count(): number {
    if (!/^\d+$/.test(this.peek())) throw this.error('a number');
    return Number(this.next());
  }

  /** Reads comma-separated items up to and including `closer`. */
  list<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(closer)) return items;
    do items.push(this.nested(item));
    while (this.accept(','));
    this.expect(closer);
    return items;
  }

  /** Runs a reader that may call itself. */
  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw this.error('less nesting');
    const result = read();
    this.depth--;
    return result;
  }

  /** Skips a parenthesised group, if one is next. */
  skipGroup(): void {
    if (!this.accept('(')) return;
    for (let depth = 1; depth > 0; ) {
      const token = this.next();
      if (token === '(') depth++;
      else if (token === ')') depth--;
    }
  }

  error(expected: string): CompileError {
    const found = this.atEnd ? 'the end' : `'${this.peek().slice(0, 40)}'`;
    return malformed(`expected ${expected} but found ${found} in: ${this.text.trim().slice(0, 200)}`);
  }
}
