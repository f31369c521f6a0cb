/** Gives each variable that is still used its place in scratch, shared memory or the constant data. */

import type { Instr, Variable, VariableMode } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { alignUp } from '../../support/align-up.ts';
import { checkLimit, type LimitName } from '../../support/limits.ts';

/** The start of each region is at least this well aligned. */
export const REGION_ALIGN = 64;

/** Messages move dwords, and up to four at once, so alignment beyond the declared one makes accesses cheaper. */
const preferredAlign = ({ sizeBytes, alignBytes }: Variable): number => Math.max(alignBytes, sizeBytes >= 4 ? 4 : 1);

/** The first use of each variable of a mode. */
function usesIn(functions: NirFunction[], mode: VariableMode): Map<Variable, Instr> {
  const uses = new Map<Variable, Instr>();
  for (const fn of functions) {
    forEachInstr(fn.body, (instr) => {
      const { variable } = instr.attrs;
      if (variable?.mode === mode && !uses.has(variable)) uses.set(variable, instr);
    });
  }
  return uses;
}

/** Returns the offset of each variable, and sets the shader's sizes and its constant data. */
export function layOutVariables(shader: Shader): Map<Variable, number> {
  const offsets = new Map<Variable, number>();
  const functions = [...shader.functions.values()];

  function layOut(uses: Map<Variable, Instr>, limit: LimitName): number {
    let end = 0;
    // The strictest alignment first leaves the least padding.
    for (const [variable, use] of [...uses].sort(([a], [b]) => preferredAlign(b) - preferredAlign(a))) {
      offsets.set(variable, alignUp(end, preferredAlign(variable)));
      end = offsets.get(variable)! + variable.sizeBytes;
      checkLimit(limit, end, use.position);
    }
    return alignUp(end, 4);
  }

  shader.info.sharedSize = layOut(usesIn(functions, 'mem_shared'), 'sharedBytes');
  for (const fn of functions) {
    shader.info.scratchSize = Math.max(shader.info.scratchSize, layOut(usesIn([fn], 'function_temp'), 'scratchBytes'));
    fn.locals = [];
  }
  const constants = usesIn(functions, 'mem_constant');
  shader.constantData = new Uint8Array(layOut(constants, 'constantBytes'));
  for (const variable of constants.keys()) shader.constantData.set(variable.initializer ?? [], offsets.get(variable));
  shader.variables = [];
  return offsets;
}
