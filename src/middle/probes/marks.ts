/** What the source says that inlining and promotion would lose. Each is a `debug_mark` or a `debug_value`, until probes replace them all. */

import type { Builder } from '../../nir/builder.ts';
import type { Instr } from '../../nir/instr.ts';

/**
 * - `declare`: its `variable` begins its life, unset. Once the variables have numbers, its source is that number.
 * - `unset`: the value of a variable that nothing has written. Its source is the variable's number.
 * - `enter`, `leave`: the bounds of an inlined call.
 * - `library`: the value that `callee` returns for its sources.
 * - `branch`: its source is the condition of the next if.
 */
export type Mark = 'declare' | 'unset' | 'enter' | 'leave' | 'library' | 'branch';

export function markOf({ op, attrs }: Instr): Mark | undefined {
  if (op !== 'debug_mark' && op !== 'debug_value') return undefined;
  return attrs.variable ? 'declare' : (attrs.item as Mark);
}

export const mark = (b: Builder, item: 'enter' | 'leave' | 'branch', srcs: Instr[] = []): Instr =>
  b.intrinsic('debug_mark', srcs, { item });
