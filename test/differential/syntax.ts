/**
 * Generated source as a tree. A node with a `type` is an expression; one with `isStatement` may be dropped. Every
 * variable is declared and initialised at the top of its function, so either change leaves a kernel well defined.
 */

const fromTemplate = (strings, values) => strings.flatMap((text, i) => [text, values[i] ?? ''].flat());

export const code = (strings, ...values) => ({ parts: fromTemplate(strings, values) });
export const statement = (strings, ...values) => ({
  parts: [...fromTemplate(strings, values), '\n'],
  isStatement: true,
});
export const typed = (type, node) => ({ parts: [node], type });

export function render(node) {
  return typeof node === 'object' ? node.parts.map(render).join('') : String(node);
}

export function* descendants(node) {
  for (const part of node.parts) {
    if (typeof part !== 'object') continue;
    yield part;
    yield* descendants(part);
  }
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const separated = (nodes, separator = ', ') => nodes.flatMap((node, i) => (i ? [separator, node] : [node]));

const BITS = { char: 8, short: 16, int: 32, long: 64 };

export const SCALARS = Object.keys(BITS).flatMap((name) => [name, `u${name}`]);
export const elementOf = (type) => type.replace(/\d+$/, '');
export const lengthOf = (type) => Number(type.match(/\d+$/)?.[0] ?? 1);
export const withLength = (type, length) => elementOf(type) + (length > 1 ? length : '');
export const signedOf = (type) => type.replace(/^u/, '');
export const unsignedOf = (type) => `u${signedOf(type)}`;
export const isSigned = (type) => !type.startsWith('u');
export const bitsOf = (type) => BITS[signedOf(elementOf(type))];
