import type { Type } from '../../llvm/types.ts';
import type { Emitter } from '../emitter.ts';
import type { Val } from '../legal-types.ts';

/** A call to one of OpenCL C's built-in functions. */
export interface BuiltinCall {
  readonly e: Emitter;
  /** As in the source. */
  readonly name: string;
  /** The types of the parameters, as the symbol mangles them. */
  readonly parameters: string;
  readonly args: Val[];
  /** Of the result. */
  readonly type: Type;
  /** The scalar or vector that the first parameter is, or points to; `void` if it is neither. */
  readonly firstType: Type;
  /** The kind of number in `firstType`. LLVM's types do not tell signed from unsigned. */
  readonly kind: 'signed' | 'unsigned' | 'float';
}

/** Returns nothing for a `void` function. */
export type Builtin = (call: BuiltinCall) => Val | undefined;

/** Functions by name. */
export type BuiltinTable = Record<string, Builtin>;

/** A table with one entry for each of `rows`. */
export function tableOf<Row>(rows: Record<string, Row>, builtin: (row: Row) => Builtin): BuiltinTable {
  return Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, builtin(row)]));
}

export const idsOf = (values: Val[]): number[] => values.map((value) => value.ids[0]);
