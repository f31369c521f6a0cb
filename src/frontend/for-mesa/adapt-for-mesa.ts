import type { LlvmModule } from '../llvm/ir.ts';
import { dropPaddingFills } from './drop-padding-fills.ts';
import { fillsToCopies } from './fills-to-copies.ts';

/** Rewrites what Mesa's optimiser copes badly with. The IR must be unoptimised, and have the names of its values. */
export function adaptForMesa(module: LlvmModule): void {
  for (const [name, fn] of module.functions) {
    const { readBody } = fn;
    if (readBody)
      module.functions.set(name, { ...fn, readBody: () => fillsToCopies(dropPaddingFills(readBody()), module) });
  }
}
