export const COMMENT: RegExp = /\/\/.*|\/\*[\s\S]*?\*\//g;

const TOKEN = new RegExp(
  `${COMMENT.source}|"(?:[^"\\\\\\n]|\\\\.)*"|'(?:[^'\\\\\\n]|\\\\.)*'|(?!\\d)(?<!\\w)[\\w$\\x80-\\xff]+|[{}();=]`,
  'g',
);

/** Enough of C to find the declarations at file scope: names, quoted text, comments, brackets, `;` and `=`. */
export const sourceTokens = (source: string): IterableIterator<RegExpExecArray> => source.matchAll(TOKEN);
