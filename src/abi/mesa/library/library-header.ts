import type { Param } from '../../../nir/shader.ts';
import { C_IDENTIFIER } from '../../../support/c-identifier.ts';
import { byteLines } from '../../../support/c-syntax.ts';
import { invariant } from '../../../support/errors.ts';
import { GLSL_UINT } from '../nir-blob/format.ts';

export interface LibraryFunction {
  name: string;
  /** What the wrapper takes. A pointer has 64 bits, and a `bool` has 1. */
  params: Param[];
  result: Param | null;
}

/** A function that returns a value takes its address first. */
const RESULT_ADDRESS: Param = { bitSize: 64, components: 1 };

/** The header that Mesa 24.1's `intel_clc --nir` writes: a `nir_builder` wrapper per function, then the blob. */
export function libraryHeader(functions: LibraryFunction[], nir: Uint8Array, prefix: string): string {
  invariant(
    [prefix, ...functions.map(({ name }) => name)].every((name) => C_IDENTIFIER.test(name)),
    'a name is not a C identifier',
  );
  const lines = ['#include "compiler/nir/nir_builder.h"', '', ...functions.flatMap(wrapper)];
  return [...lines, `static const uint8_t ${prefix}_nir[] = {`, ...byteLines(nir), '};', ''].join('\n');
}

function wrapper({ name, params, result }: LibraryFunction): string[] {
  const args = params.map((_, i) => `arg${result ? i + 1 : i}`);
  const checks = params.flatMap(({ bitSize, components }, i) => [
    `assert(${args[i]}->bit_size == ${bitSize});`,
    `assert(${args[i]}->num_components == ${components});`,
    '',
  ]);
  const call = result ? callForResult(args, result) : [callStatement(args)];
  const body = [...checks, ...declaration(name, result ? [RESULT_ADDRESS, ...params] : params), ...call];
  return [
    `static inline ${result ? 'nir_def *' : 'void'}`,
    `${name}(${['nir_builder *b', ...args.map((arg) => `nir_def *${arg}`)].join(', ')})`,
    '{',
    ...body.map((line) => line && `   ${line}`),
    '}',
    '',
  ];
}

/** Declares the function in the caller's shader, where `nir_link_shader_functions` gives it a body. */
function declaration(name: string, params: Param[]): string[] {
  return [
    `nir_function *func = nir_shader_get_function_for_name(b->shader, "${name}");`,
    '',
    'if (!func) {',
    `   func = nir_function_create(b->shader, "${name}");`,
    `   func->num_params = ${params.length};`,
    '   func->params = ralloc_array(b->shader, nir_parameter, func->num_params);',
    ...params.flatMap(({ bitSize, components }, i) => [
      '',
      `   func->params[${i}].bit_size = ${bitSize};`,
      `   func->params[${i}].num_components = ${components};`,
    ]),
    '}',
    '',
  ];
}

function callStatement(args: string[]): string {
  // ISO C wants an argument for the macro's "...", so a call with none uses the function behind it.
  return args.length > 0 ? `nir_call(b, func, ${args.join(', ')});` : 'nir_build_call(b, func, 0, NULL);';
}

function callForResult(args: string[], { bitSize, components }: Param): string[] {
  // The variable has just the type that the callee casts it to, or Mesa would keep it in scratch. A bool takes 32 bits.
  const baseType = GLSL_UINT[bitSize === 1 ? 32 : bitSize];
  const loaded = 'nir_load_deref(b, deref)';
  return [
    `const struct glsl_type *ret_type = glsl_vector_type(${baseType}, ${components});`,
    'nir_variable *ret = nir_local_variable_create(b->impl, ret_type, "return");',
    'nir_deref_instr *deref = nir_build_deref_var(b, ret);',
    `deref->def.bit_size = ${RESULT_ADDRESS.bitSize};`,
    '',
    callStatement(['&deref->def', ...args]),
    '',
    `return ${bitSize === 1 ? `nir_ine_imm(b, ${loaded}, 0)` : loaded};`,
  ];
}
