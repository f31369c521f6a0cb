/** Lays the program's variables out in a segment, which the runtime keeps for as long as the program lives. */

import { segmentAddress } from '../../../backend/relocations.ts';
import type { Variable } from '../../../nir/instr.ts';
import { rewrite } from '../../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../../nir/shader.ts';
import { alignUp } from '../../../support/align-up.ts';
import { checkLimit } from '../../../support/limits.ts';

export function lowerProgramVariables(fn: NirFunction, shader: Shader): boolean {
  if (shader.programVariables.length === 0) return false;
  const offsets = new Map<Variable, number>();
  let end = 0;
  for (const variable of shader.programVariables) {
    offsets.set(variable, alignUp(end, Math.max(variable.alignBytes, 4)));
    end = offsets.get(variable)! + variable.sizeBytes;
  }
  checkLimit('globalBytes', end);

  const bytes = new Uint8Array(alignUp(end, 4));
  const pointers: number[] = [];
  for (const [variable, start] of offsets) {
    bytes.set(variable.initializer!, start);
    for (const { offset, variable: target, addend } of variable.pointers!) {
      new DataView(bytes.buffer).setBigInt64(start + offset, BigInt(offsets.get(target)! + addend), true);
      pointers.push(start + offset);
    }
  }
  shader.globalData = { bytes, pointers };

  return rewrite(fn, (b, { op, attrs: { variable } }) => {
    if (op !== 'deref_var' || !offsets.has(variable!)) return undefined;
    const address = b.addOffset(segmentAddress(b, 'globals'), offsets.get(variable!)!);
    return b.intrinsic('deref_cast', [address], { mode: variable!.mode }, 64);
  });
}
