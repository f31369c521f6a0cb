/** `(x op u) op v` becomes `x op (u op v)` where only x differs between lanes, which leaves one operation per lane. */

import type { AluOp } from '../../nir/alu-ops.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { countUses } from '../../nir/walk.ts';
import { analyzeDivergence } from './analyze-divergence.ts';
import { rewriteSimplified } from './simplifier.ts';

const ASSOCIATIVE = new Set<string>(['iadd', 'imul', 'iand', 'ior', 'ixor']);

export function optUniformTerms(fn: NirFunction, shader: Shader): boolean {
  analyzeDivergence(fn);
  const uses = countUses(fn);
  /** Use counts of the values made here, which take over from those that they replace. */
  const newUses: number[] = [];
  return rewriteSimplified(fn, shader, (b, instr) => {
    const { op, srcs } = instr;
    if (!instr.divergent || !ASSOCIATIVE.has(op) || srcs[0].divergent === srcs[1].divergent) return undefined;
    const [inner, v] = srcs[0].divergent ? srcs : srcs.toReversed();
    if (inner.op !== op || (uses[inner.id] ?? newUses[inner.id]) !== 1) return undefined;
    const [x, u] = inner.srcs[0].divergent ? inner.srcs : inner.srcs.toReversed();
    if (u.divergent) return undefined;
    const result = b.alu(op as AluOp, x, b.alu(op as AluOp, u, v));
    result.divergent = !result.isFloating;
    newUses[result.id] = uses[instr.id];
    return result;
  });
}
