/** Names the features that this compiler leaves out, in the words of OpenCL C. */

import { opName } from '../../spirv/grammar.ts';
import { badInput, type CompileError, type SourcePosition, unsupported } from '../../support/errors.ts';
import { unsupportedFeatureOf } from '../../support/unsupported-import.ts';

const FEATURES: { name: string; opcodes: RegExp; functions: RegExp; types?: RegExp }[] = [
  { name: 'sub-group block accesses to images', opcodes: /SubgroupImage/, functions: /^$/ },
  { name: 'mipmaps and multisampled images', opcodes: /ImageQuery(Levels|Samples)/, functions: /^get_image_num_/ },
  {
    name: 'pipes',
    opcodes: /Pipe|ReserveId/,
    functions: /(read|write)_pipe|get_pipe_|is_valid_reserve_id/,
    types: /^pipe /,
  },
  {
    name: 'device-side enqueue',
    opcodes: /Enqueue|Queue|GetKernel|NDRange|Event/,
    functions:
      /^(__)?(enqueue_(kernel|marker)|get_kernel_|get_default_queue|ndrange_[123]D|(retain|release|create_user|is_valid)_event|set_user_event_status|capture_event_)/,
    types: /^(queue_t|clk_event_t)$/,
  },
  { name: 'function pointers', opcodes: /FunctionPointer/, functions: /^$/ },
  { name: 'inline assembly', opcodes: /^OpAsm/, functions: /^$/ },
];

/** The name in the source of a function whose symbol may be mangled. */
export function sourceName(symbol: string): string {
  const [prefix, length] = /^_Z(\d+)/.exec(symbol) ?? [];
  return prefix ? symbol.slice(prefix.length, prefix.length + Number(length)) : symbol;
}

export function featureOfOpcode(opcode: number): string {
  const name = opName(opcode);
  return FEATURES.find(({ opcodes }) => opcodes.test(name))?.name ?? `the SPIR-V instruction ${name}`;
}

/** The missing feature that a kernel argument needs, going by its type as OpenCL C spells it. */
export function featureOfTypeName(type: string): string | undefined {
  return FEATURES.find(({ types }) => types?.test(type))?.name;
}

/** The error for a call to a function without a body. */
export function refuseCall(symbol: string, position: SourcePosition | null): CompileError {
  const marked = unsupportedFeatureOf(symbol);
  if (marked) return unsupported(marked, position);
  const name = sourceName(symbol);
  const feature = FEATURES.find(({ functions }) => functions.test(name))?.name;
  if (feature) return unsupported(`${feature} (${name})`, position);
  return badInput(`undefined function '${name}'`, position);
}
