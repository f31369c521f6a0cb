/** Recognises OpenCL C's built-in functions by their mangled names. */

import { unsupported } from '../../../support/errors.ts';
import type { LlvmFunction } from '../../llvm/ir.ts';
import { floatType, intType, type Type, VOID, vectorType } from '../../llvm/types.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';
import { ATOMIC_FUNCTIONS } from './atomics.ts';
import type { Builtin, BuiltinCall } from './builtin-call.ts';
import { findConversion } from './conversions.ts';
import { GROUP_FUNCTIONS } from './groups.ts';
import { IMAGE_FUNCTIONS } from './images.ts';
import { INTEGER_EXTENSION_FUNCTIONS } from './integer-extensions.ts';
import { MATH_FUNCTIONS } from './math.ts';
import { MATRIX_FUNCTIONS } from './matrices.ts';
import { NON_UNIFORM_FUNCTIONS } from './non-uniform.ts';
import { POINTER_FUNCTIONS } from './pointers.ts';
import { WORK_ITEM_FUNCTIONS } from './work-items.ts';

const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    ...WORK_ITEM_FUNCTIONS,
    ...MATH_FUNCTIONS,
    ...ATOMIC_FUNCTIONS,
    ...GROUP_FUNCTIONS,
    ...NON_UNIFORM_FUNCTIONS,
    ...INTEGER_EXTENSION_FUNCTIONS,
    ...MATRIX_FUNCTIONS,
    ...POINTER_FUNCTIONS,
    ...IMAGE_FUNCTIONS,
  }),
);

/** Built-ins that are not overloaded, and so not mangled. */
const UNMANGLED = new Set([
  '__to_global',
  '__to_local',
  '__to_private',
  '__translate_sampler_initializer',
  'intel_sub_group_ballot',
]);

/** Matched against the whole symbol, in which parameter types show too. */
const MISSING_FEATURES: [feature: string, symbol: RegExp][] = [
  ['sub-group block accesses to images', /^_Z\d+intel_sub_group_block_.*ocl_image/],
  ['pipes', /^__(work_group_|sub_group_)?(reserve_|commit_)?(read|write)_pipe|^__get_pipe_|^_Z19is_valid_reserve_id/],
  [
    'device-side enqueue',
    /^__(enqueue|get)_kernel_|^_Z\d+(ndrange_\dD|get_default_queue|enqueue_marker|create_user_event|\w+12ocl_clkevent)/,
  ],
];

/** The Itanium ABI's codes for numbers. */
const NUMBER_CODES: Record<string, [BuiltinCall['kind'], bits: number]> = {
  b: ['unsigned', 1],
  c: ['signed', 8],
  a: ['signed', 8],
  h: ['unsigned', 8],
  s: ['signed', 16],
  t: ['unsigned', 16],
  i: ['signed', 32],
  j: ['unsigned', 32],
  l: ['signed', 64],
  m: ['unsigned', 64],
  Dh: ['float', 16],
  f: ['float', 32],
  d: ['float', 64],
};

/** Pointer, address space, qualifiers, vector length and element of a first parameter. */
const FIRST_PARAMETER = /^(?:P|U3AS\d|U7_Atomic|[rVK])*(?:Dv(\d+)_)?(Dh|[a-z]|\d+ocl_image)/;

function demangle(symbol: string): Pick<BuiltinCall, 'name' | 'parameters' | 'firstType' | 'kind'> | undefined {
  if (UNMANGLED.has(symbol)) return { name: symbol, parameters: '', firstType: VOID, kind: 'unsigned' };
  const [prefix, length] = /^_Z(\d+)/.exec(symbol) ?? [];
  if (!prefix) return undefined;
  const end = prefix.length + Number(length);
  const [name, parameters] = [symbol.slice(prefix.length, end), symbol.slice(end)];
  // A user's overload for a struct is theirs to define.
  const parameter = FIRST_PARAMETER.exec(parameters);
  if (!parameter) return undefined;
  const [, lanes, code] = parameter;
  if (!(code in NUMBER_CODES)) return { name, parameters, firstType: VOID, kind: 'unsigned' };
  const [kind, bits] = NUMBER_CODES[code];
  const scalar = kind === 'float' ? floatType(bits) : intType(bits);
  return { name, parameters, firstType: lanes ? vectorType(scalar, Number(lanes)) : scalar, kind };
}

const builtinNamed = (name: string): Builtin | undefined => BUILTINS.get(name) ?? findConversion(name);

export const isBuiltinName = (name: string): boolean => builtinNamed(name) !== undefined;

export type BuiltinTranslation = (e: Emitter, args: Val[], type: Type) => Val | undefined;

/** Families in which we have more overloads than clang's header, and kernels declare those themselves. */
const DECLARED_BY_KERNELS = /^atom|sub_group/;

/** Marks the true built-ins among the declarations of a name that the user overloads. */
export const BUILTIN_SECTION = 'builtin';

/**
 * How to translate a call to an undefined function, if it is a built-in. Throws for one that we lack. `overloaded` are
 * the names that the user declares too: their own `min` of three values is for the linker to find.
 */
export function findBuiltin(
  { name: symbol, section }: LlvmFunction,
  overloaded: Set<string>,
): BuiltinTranslation | undefined {
  const missing = MISSING_FEATURES.find(([, pattern]) => pattern.test(symbol));
  if (missing) throw unsupported(missing[0]);
  const signature = demangle(symbol);
  if (!signature) return undefined;
  const { name } = signature;
  if (overloaded.has(name) && section !== BUILTIN_SECTION && !DECLARED_BY_KERNELS.test(name)) return undefined;
  const builtin = builtinNamed(name);
  return builtin && ((e, args, type) => builtin({ ...signature, e, args, type }));
}
