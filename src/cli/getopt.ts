/**
 * Command lines as GNU `getopt_long` reads them, with its messages. Node's `parseArgs` takes no abbreviations, and
 * `intel_clc` must accept whatever Mesa's does.
 */

export interface OptionSpec {
  short?: string;
  /** What the help calls the option's value. Without it the option is a switch. */
  value?: string;
  help: string;
  /** Only the full name matches, so that adding the option makes no existing abbreviation ambiguous. */
  exact?: boolean;
}

export type OptionTable<Name extends string> = Record<Name, OptionSpec>;

/** A mistake on the command line. */
export class UsageError extends Error {}

export class CommandLine<Name extends string> {
  /** In the order given. A switch has the empty string as its value. */
  readonly options: { name: Name; value: string }[] = [];
  readonly operands: string[] = [];
  /** What follows `--`. */
  rest: string[] = [];

  all(name: Name): string[] {
    return this.options.filter((option) => option.name === name).map(({ value }) => value);
  }

  last(name: Name): string | undefined {
    return this.all(name).at(-1);
  }

  has(name: Name): boolean {
    return this.all(name).length > 0;
  }
}

function longOption<Name extends string>(table: OptionTable<Name>, given: string): Name {
  if (Object.hasOwn(table, given)) return given as Name;
  const matches = (Object.keys(table) as Name[]).filter((name) => name.startsWith(given) && !table[name].exact);
  if (matches.length === 1) return matches[0];
  if (matches.length === 0) throw new UsageError(`unrecognized option '--${given}'`);
  throw new UsageError(`option '--${given}' is ambiguous; possibilities: '--${matches.join("' '--")}'`);
}

function readLong<Name extends string>(
  table: OptionTable<Name>,
  word: string,
  queue: string[],
  line: CommandLine<Name>,
): void {
  const [, given, attached] = /^--([^=]*)(?:=(.*))?$/s.exec(word) as (string | undefined)[];
  const name = longOption(table, given!);
  if (!table[name].value && attached !== undefined)
    throw new UsageError(`option '--${name}' doesn't allow an argument`);
  const value = table[name].value ? (attached ?? queue.shift()) : '';
  if (value === undefined) throw new UsageError(`option '--${name}' requires an argument`);
  line.options.push({ name, value });
}

function readShorts<Name extends string>(
  table: OptionTable<Name>,
  word: string,
  queue: string[],
  line: CommandLine<Name>,
): void {
  for (let at = 1; at < word.length; at++) {
    const name = (Object.keys(table) as Name[]).find((each) => table[each].short === word[at]);
    if (!name) throw new UsageError(`invalid option -- '${word[at]}'`);
    const value = table[name].value ? word.slice(at + 1) || queue.shift() : '';
    if (value === undefined) throw new UsageError(`option requires an argument -- '${word[at]}'`);
    line.options.push({ name, value });
    if (table[name].value) return;
  }
}

export function getopt<Name extends string>(table: OptionTable<Name>, argv: string[]): CommandLine<Name> {
  const line = new CommandLine<Name>();
  const queue = [...argv];
  while (queue.length > 0) {
    const word = queue.shift()!;
    if (word === '--') line.rest = queue.splice(0);
    else if (word.startsWith('--')) readLong(table, word, queue, line);
    else if (word.startsWith('-') && word !== '-') readShorts(table, word, queue, line);
    else line.operands.push(word);
  }
  return line;
}

/** Two columns, indented. */
export function helpColumns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join('');
}

export function describeOptions(table: OptionTable<string>): string {
  return helpColumns(
    Object.entries(table).map(([name, { short, value, help }]) => [
      `${short ? `-${short},` : '   '} --${name}${value ? ` <${value}>` : ''}`,
      help,
    ]),
  );
}
