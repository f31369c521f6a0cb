/**
 * Clang declares a built-in function when it meets a name that is otherwise unknown. That fails in two cases, for which
 * the declarations come from its `opencl-c.h`, a header too large to parse whole:
 *
 * - A user's overload of `max` hides all the others, so that `max(1.5f, x)` would convert its arguments to suit.
 * - The functions of a feature that we lack are unknown, which would fail the whole file and not the one kernel.
 *
 * It also declares and weighs every overload anew at each call, so a function that is called very often comes from there too.
 */

import { readClangHeader } from './clang/yowasp-package.ts';
import { INTEGER_DOT_MACROS, intelSubGroupDeclarations } from './language.ts';
import { BUILTIN_SECTION, isBuiltinName } from './llvm-to-spirv/builtins/find-builtin.ts';
import { matrixDeclarations } from './llvm-to-spirv/builtins/matrices.ts';
import { COMMENT, sourceTokens } from './source-tokens.ts';

/** Whether only the preprocessor can tell what `source` declares, or it may declare a built-in's name. */
export function mayHideBuiltins(source: string): boolean {
  if (/include|imacros|##/.test(source)) return true;
  let depth = 0;
  for (const [token] of sourceTokens(source)) {
    if (token === '{') depth++;
    else if (token === '}') depth--;
    else if (depth <= 0 && isBuiltinName(token)) return true;
  }
  return depth !== 0;
}

/** Extensions whose functions have names that portable programs give to their own, and the macros that declare them. */
const DISPLACEABLE: [names: RegExp, macros: string[]][] = [
  [/^(bitfield_|bit_reverse)/, ['cl_khr_extended_bit_ops']],
  [/^dot(_|$)/, INTEGER_DOT_MACROS],
  [/^(sub_group_(\w*ballot|broadcast_first|non_uniform_broadcast)|get_sub_group_.._mask)/, ['cl_khr_subgroup_ballot']],
  [/^sub_group_non_uniform_(reduce|scan)/, ['cl_khr_subgroup_non_uniform_arithmetic']],
  [/^sub_group_clustered_reduce/, ['cl_khr_subgroup_clustered_reduce']],
  [/^sub_group_(clustered_)?rotate/, ['cl_khr_subgroup_rotate']],
];

/** A source that declares such a name does without the extension, as it would on a device that lacks it. */
const displacedBy = (name: string): string[] => DISPLACEABLE.find(([names]) => names.test(name))?.[1] ?? [];

/** The names of built-ins that preprocessed source declares at file scope. */
export function hiddenBuiltins(preprocessed: string): Set<string> {
  const names = new Set<string>();
  let depth = 0;
  let previous = '';
  for (const [token] of sourceTokens(preprocessed)) {
    if (depth === 0 && (token === '(' || displacedBy(previous).length > 0) && isBuiltinName(previous))
      names.add(previous);
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    previous = token;
  }
  return names;
}

const IMAGE_FUNCTION = /\b(read|write|get)_image\w*/g;
const MISSING_IMAGE_TYPE = /_(depth|msaa)_t\b/;
const MISSING_FEATURE_FUNCTION =
  /\b(ndrange_\dD|enqueue_marker|get_default_queue|is_valid_reserve_id|(retain|release|create_user|is_valid)_event|set_user_event_status|capture_event_profiling_info)\b/g;

/** These have fifty overloads or more. */
const COSTLY_CALL = /\b(?:min|max|clamp|select|bitselect|rotate|mul_hi|mad_hi|shuffle2?|convert_\w+)(?=\s*\()/g;
/** From this many calls on, declaring a function takes less time than it saves. */
const MANY_CALLS = 200;

function oftenCalled(source: string): string[] {
  const counts = new Map<string, number>();
  for (const name of source.match(COSTLY_CALL) ?? []) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].flatMap(([name, count]) => (count >= MANY_CALLS ? name : []));
}

/** The header may be read twice, and clang needs the last macro for the built-ins that it still declares itself. */
const UNWANTED_DIRECTIVE = /^#(include|define _OPENCL_H_|undef __opencl_c_named_address_space_builtins)/;

/** The header's directives, whose `name` is empty, and its declarations. */
let statements: { name: string; text: string }[] | undefined;

function readStatements(): { name: string; text: string }[] {
  const header = readClangHeader('opencl-c.h').replace(COMMENT, '').replaceAll('\\\n', '');
  return (header.match(/#.*|[^\s#][^;#]*;/g) ?? [])
    .filter((text) => !UNWANTED_DIRECTIVE.test(text))
    .map((text) => ({ text, name: text[0] === '#' ? '' : (/(\w+)\s*\(/.exec(text)?.[1] ?? text) }));
}

/** The overloads of the built-ins with these names, less those that `unwanted` matches. */
function builtinDeclarations(names: Set<string>, unwanted?: RegExp): string {
  if (names.size === 0) return '';
  statements ??= readStatements();
  return statements
    .filter(({ name, text }) => !name || (names.has(name) && !unwanted?.test(text)))
    .map(({ name, text }) => (name ? `__attribute__((section("${BUILTIN_SECTION}"))) ${text}` : text))
    .join('\n');
}

const untypedPointer = (space: string): string =>
  `static ${space} void *__attribute__((overloadable)) __clc_untyped(const volatile ${space} void *p) { return (${space} void *)p; }`;

/** Clang's own crashes on a pointer with an address space. The promise is of no use to us. */
const ASSUME_ALIGNED = [
  ...['__global', '__local', '__constant', '__private'].map(untypedPointer),
  '#ifdef __opencl_c_generic_address_space',
  untypedPointer('__generic'),
  '#endif',
  '#define __builtin_assume_aligned(pointer, ...) __clc_untyped(pointer)',
].join('\n');

/** What `source` needs beyond clang's own declarations. Declaring all that it might need is slow. */
export function neededDeclarations(
  source: string,
  hidden: Set<string>,
  { fp64, runtimeFeatures }: { fp64: boolean; runtimeFeatures: boolean },
): string {
  const lacksImages = !runtimeFeatures || MISSING_IMAGE_TYPE.test(source);
  const missing = [MISSING_FEATURE_FUNCTION, ...(lacksImages ? [IMAGE_FUNCTION] : [])].flatMap(
    (names) => source.match(names) ?? [],
  );
  return [
    ...[...hidden].flatMap(displacedBy).map((macro) => `#undef ${macro}`),
    builtinDeclarations(new Set([...hidden, ...missing])),
    source.includes('intel_sub_group') ? intelSubGroupDeclarations(fp64) : '',
    source.includes('matrix_mad') ? matrixDeclarations() : '',
    source.includes('__builtin_assume_aligned') ? ASSUME_ALIGNED : '',
  ].join('\n');
}

const VECTOR_TYPE = /(?:char|short|int|long|half|float|double)(?:[2348]|16)(?!\d)/;

/**
 * What makes `source` faster to compile. Most overloads are for vectors, and scalars never choose those. If it has
 * vectors without naming their type, it fails to compile with these.
 */
export function speedingDeclarations(source: string, hidden: Set<string>): string {
  const names = new Set(oftenCalled(source).filter((name) => !hidden.has(name)));
  return builtinDeclarations(names, VECTOR_TYPE.test(source) ? undefined : VECTOR_TYPE);
}
