import type { Variable } from '../../nir/instr.ts';
import type { NirFunction, ShaderInfo } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import type { SourcePosition } from '../../support/errors.ts';
import { analyzeVariableAddresses } from './variable-addresses.ts';

/**
 * The private variables that are still in memory, each with the use that keeps it there: the first read with a
 * run-time index, or else such a write, or else whatever takes its address.
 */
export function analyzeScratchVariables(fn: NirFunction): ShaderInfo['scratchVariables'] {
  if (fn.locals.length === 0) return [];
  const addresses = analyzeVariableAddresses(fn);
  const reasons = new Map<Variable, { use: SourcePosition | null; weight: number }>();
  forEachInstr(fn.body, (instr) => {
    if (addresses.has(instr)) return;
    for (const [i, src] of instr.srcs.entries()) {
      const address = addresses.get(src);
      if (address?.variable.mode !== 'function_temp') continue;
      const isAccess = instr.info.access !== null && i === 0;
      const weight = !instr.position ? 0 : !isAccess ? 2 : !address.stride ? 1 : instr.bitSize ? 4 : 3;
      if (weight > (reasons.get(address.variable)?.weight ?? -1))
        reasons.set(address.variable, { use: instr.position, weight });
    }
  });
  return [...reasons].map(([{ sizeBytes }, { use }]) => ({ sizeBytes, use }));
}
