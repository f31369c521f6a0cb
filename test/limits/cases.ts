/** Sources that ask for too much, each with what its refusal must say; and sources that ask for just enough. */

import { LIMITS } from '../../src/support/limits.ts';

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const nested = (count, open, inner, close = '') => open.repeat(count) + inner + close.repeat(count);
const kernel = (body, head = '') => `${head}\nkernel void k(global int *out) {\nint x = *out;\n${body}\n}\n`;

/** Each function calls the one before it, as `calls` says. */
function callTree(depth, attribute, calls) {
  const define = (i) =>
    `__attribute__((${attribute})) int f${i}(int x) { return ${i ? calls(`f${i - 1}`) : '(uint)x * x + 1'}; }`;
  return kernel(`*out = f${depth - 1}(x);`, lines(depth, define));
}

const chain = (depth) => callTree(depth, 'noinline', (f) => `${f}(x) * x`);
const doubling = (attribute) => callTree(40, attribute, (f) => `${f}(${f}(x))`);
const parentheses = (depth) => kernel(`*out = ${nested(depth, '(', 'x', ')')};`);
const local = (ints) => kernel(`local int a[${ints}]; a[x] = x; barrier(CLK_LOCAL_MEM_FENCE); *out = a[x + 1];`);
const privateArray = (ints, initial = '') => kernel(`int a[${ints}]${initial}; a[x] = x; *out = a[out[1]];`);
const table = (ints, initial = '1') => kernel('*out = a[x];', `constant int a[${ints}] = {${initial}};`);
const argument = (ints) =>
  `typedef struct { int a[${ints}]; } S;\nkernel void k(global int *out, S s) { *out = s.a[${ints} - 1]; }`;
const group = (size) => `kernel __attribute__((reqd_work_group_size(${size}))) void k(global int *out) { *out = 1; }`;
const includes = (depth) => `#if __INCLUDE_LEVEL__ < ${depth}\n#include __FILE__\n#else\n${kernel('')}#endif\n`;
const MACROS = `#define M0 x\n${lines(40, (i) => `#define M${i + 1} M${i} + M${i}`)}`;

const over = (limit) => `${LIMITS[limit].name} limit exceeded`;

export const REFUSED = {
  source: [over('sourceBytes'), kernel(`/*${' '.repeat(LIMITS.sourceBytes.max)}*/`)],
  includes: [over('includeDepth'), includes(201)],
  macros: [over('macroTokens'), kernel('*out = M40;', MACROS)],
  macroArguments: [over('macroTokens'), kernel(`*out = ${nested(40, 'D(', 'x', ')')};`, '#define D(a) (a + a)')],
  sparseTable: [over('clangMemoryBytes'), table('1 << 30', '[(1 << 30) - 1] = 1')],
  // Pasting might make the name of a built-in, so this is preprocessed first.
  preprocessed: [over('clangOutputBytes'), `#define S a##b "${'s'.repeat(1 << 20)}"\n${'S\n'.repeat(300)}`],
  parentheses: [over('nestingDepth'), parentheses(501)],
  blocks: [over('nestingDepth'), kernel(nested(100_000, 'if (out[x++]) {', '*out = x;', '}'))],
  operators: [over('nestingDepth'), kernel(`*out = ${nested(100_000, '~', 'x')};`)],
  calls: [over('callDepth'), chain(201)],
  inlining: [over('inlinedInstructions'), doubling('noinline')],
  forcedInlining: [over('inlinedInstructions'), doubling('always_inline')],
  recursion: ["recursion (in 'f')", kernel('*out = f(x);', 'int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }')],
  mutualRecursion: [
    'recursion',
    kernel(
      '*out = a(x);',
      'int b(int);\nint a(int n) { return n ? b(n - 1) * b(n / 2) : 1; }\nint b(int n) { return a(n) * a(n / 3); }',
    ),
  ],
  local: [over('sharedBytes'), local(16_385)],
  hugeLocal: ['an array of 1099511627776 elements', local('1L << 40')],
  private: [over('scratchBytes'), privateArray(65_537)],
  hugePrivate: [over('scratchBytes'), privateArray('1 << 28', ' = {1}')],
  table: [over('constantBytes'), table('(1 << 22) + 1')],
  argument: [over('argumentBytes'), argument(255)],
  hugeArgument: ['values of more than 65536 scalars', argument(1 << 28)],
  group: [over('groupSize'), group('1025, 1, 1')],
  hugeGroup: [over('groupSize'), group('65536, 65536, 65536')],
};

/** Pasting hides this from the estimate. It keeps clang busy while its memory grows only slowly. */
export const ENDLESS = {
  macros: kernel('*out = JOIN(M, 40);', `${MACROS}\n#define JOIN(a, b) a##b`),
};

/** Within the limit on inlining, but not by much. */
export const GREEDY = callTree(19, 'noinline', (f) => `${f}(${f}(x))`);

export const AT_THE_LIMIT = {
  unusedMacros: kernel('#if 0\n*out = M40;\n#endif', MACROS),
  mostIncludes: includes(199),
  mostParentheses: parentheses(500),
  mostCalls: chain(200),
  mostLocal: local(16_384),
  mostPrivate: privateArray(65_536),
  mostTable: table('1 << 22'),
  mostArgument: argument(254),
  mostGroup: group('1024, 1, 1'),
};
