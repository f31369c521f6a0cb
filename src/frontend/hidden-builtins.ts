/**
 * Clang declares a built-in function only when it finds nothing else of that name, so a user's overload of `max` would
 * hide all the others, and `max(1.5f, x)` would convert its arguments to suit. Such names are declared in full, from
 * clang's `opencl-c.h`, which is too large to parse whole.
 */
import { readClangHeader } from '../clang/yowasp-package.ts';
import { isBuiltinName } from '../llvm-to-spirv/builtins/find-builtin.ts';

const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
const TOKEN = new RegExp(`${COMMENT.source}|"(?:[^"\\\\\\n]|\\\\.)*"|'(?:[^'\\\\\\n]|\\\\.)*'|\\w+|[{}()]`, 'g');

/** Whether only the preprocessor can tell what `source` declares, or it may declare a built-in's name. */
export function mayHideBuiltins(source: string): boolean {
  if (/include|imacros|##/.test(source)) return true;
  let depth = 0;
  for (const [token] of source.matchAll(TOKEN)) {
    if (token === '{') depth++;
    else if (token === '}') depth--;
    else if (depth <= 0 && isBuiltinName(token)) return true;
  }
  return depth !== 0;
}

/** The names of built-ins that preprocessed source declares as functions. */
export function hiddenBuiltins(preprocessed: string): Set<string> {
  const names = new Set<string>();
  let depth = 0;
  let previous = '';
  for (const [token] of preprocessed.matchAll(TOKEN)) {
    if (token === '(' && depth === 0 && isBuiltinName(previous)) names.add(previous);
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    previous = token;
  }
  return names;
}

/** The header's directives, whose `name` is empty, and its declarations. */
let statements: { name: string; text: string }[] | undefined;

function readStatements(): { name: string; text: string }[] {
  const header = readClangHeader('opencl-c.h').replace(COMMENT, '').replaceAll('\\\n', '');
  return (header.match(/#.*|[^\s#][^;#]*;/g) ?? [])
    .filter((text) => !text.startsWith('#include'))
    .map((text) => ({ text, name: text[0] === '#' ? '' : (/(\w+)\s*\(/.exec(text)?.[1] ?? text) }));
}

/** Every overload of the built-ins with these names. */
export function builtinDeclarations(names: Set<string>): string {
  if (names.size === 0) return '';
  statements ??= readStatements();
  return statements
    .filter(({ name }) => !name || names.has(name))
    .map(({ text }) => text)
    .join('\n');
}
