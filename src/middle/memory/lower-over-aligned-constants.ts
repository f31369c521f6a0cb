/**
 * A driver aligns constant data to `REGION_ALIGN` and no more. A constant that asks for more, and whose address could
 * be looked at, is repeated so that one copy is aligned wherever the data lands. The code picks that copy.
 */

import type { Builder } from '../../nir/builder.ts';
import type { Instr, Variable } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { checkLimit } from '../../support/limits.ts';
import { REGION_ALIGN } from './lay-out-variables.ts';
import { analyzeVariableAddresses, findEscapes } from './variable-addresses.ts';

const isOverAligned = ({ mode, alignBytes }: Variable): boolean => mode === 'mem_constant' && alignBytes > REGION_ALIGN;
const copyCount = ({ alignBytes }: Variable): number => alignBytes / REGION_ALIGN;
/** In units of `REGION_ALIGN`. It is odd, so the copies start at every remainder of the alignment. */
const strideOf = ({ sizeBytes }: Variable): number => Math.ceil(sizeBytes / REGION_ALIGN) | 1;

function repeated(variable: Variable, use: Instr): Variable {
  const strideBytes = strideOf(variable) * REGION_ALIGN;
  const sizeBytes = copyCount(variable) * strideBytes;
  checkLimit('constantBytes', sizeBytes, use.position);
  const initializer = new Uint8Array(sizeBytes);
  for (let at = 0; at < sizeBytes; at += strideBytes) initializer.set(variable.initializer ?? [], at);
  return { ...variable, sizeBytes, alignBytes: REGION_ALIGN, initializer };
}

/** Solves `first + copy * stride = 0`, in units of `REGION_ALIGN` and modulo the number of copies. */
function alignedCopy(b: Builder, first: Instr, variable: Variable): Instr {
  const [count, stride] = [copyCount(variable), strideOf(variable)];
  let factor = 1;
  while ((factor * stride + 1) % count !== 0) factor += 2;
  const units = b.alu('ushr', b.u2u(first, 32), Math.log2(REGION_ALIGN));
  const copy = b.alu('iand', b.alu('imul', units, factor), count - 1);
  return b.alu('iadd', first, b.u2u(b.alu('imul', copy, stride * REGION_ALIGN), 64));
}

export function lowerOverAlignedConstants(fn: NirFunction, shader: Shader): boolean {
  if (!shader.variables.some(isOverAligned)) return false;
  const escaped = findEscapes(fn, analyzeVariableAddresses(fn));
  const copies = new Map<Variable, Variable>();
  const changed = rewrite(fn, (b, instr) => {
    const { variable } = instr.attrs;
    if (!variable || !isOverAligned(variable) || !escaped.has(variable)) return undefined;
    if (!copies.has(variable)) copies.set(variable, repeated(variable, instr));
    return alignedCopy(b, b.addressOf(copies.get(variable)!), variable);
  });
  shader.variables.push(...copies.values());
  return changed;
}
