/** OpenCL.std, conversions and division, as NIR operations and calls into the built-in library. */

import type { Builder } from '../../../nir/builder.ts';
import type { Instr } from '../../../nir/instr.ts';
import { unsupported } from '../../../support/errors.ts';
import { type Expansion, exactly, type OpenClCall } from './expansion.ts';
import { GEOMETRY } from './geometry.ts';
import { INTEGER } from './integer.ts';
import { MATHS } from './maths.ts';
import { VECTORS } from './vectors.ts';

export { type Conversion, convert, type NumberKind, ROUNDINGS } from './convert.ts';
export { divide } from './divide.ts';
export type { MemoryAccess, OpenClCall } from './expansion.ts';

const EXPANSIONS = new Map<string, Expansion>(Object.entries({ ...MATHS, ...INTEGER, ...GEOMETRY, ...VECTORS }));

/**
 * Builds the OpenCL.std instruction `name`, or one of the core instructions `dot`, `isnan`, `isinf`, `isfinite`,
 * `isnormal` and `signbit`. Returns `null` for one without a result.
 */
export function translateOpenCl(b: Builder, name: string, args: Instr[], call: OpenClCall): Instr | null {
  const expand = EXPANSIONS.get(name);
  if (!expand) throw unsupported(name, b.position);
  return exactly(b, () => expand(b, args, call));
}
