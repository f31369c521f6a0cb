/** What Mesa's ABI has no words for: it binds no surfaces, and keeps no memory from one launch to the next. */

import type { Instr } from '../../nir/instr.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';
import { type SourcePosition, unsupported } from '../../support/errors.ts';

function featureOf({ op, attrs }: Instr): string | undefined {
  if (op === 'printf') return 'printf';
  // A driver must switch the matrix unit on, and nothing in this ABI can tell it to.
  if (op === 'dpas_intel') return 'matrix products';
  if (attrs.imageKind) return 'images';
  const reached = new Set(attrs.variable && [attrs.variable]);
  for (const { mode, name, pointers = [] } of reached) {
    if (mode === 'mem_global') return `writable program-scope variables ('${name}')`;
    for (const { variable } of pointers) reached.add(variable);
  }
  return undefined;
}

function refuse(feature: string, position: SourcePosition | null): never {
  throw unsupported(`${feature} in Mesa's ABI; compile the kernel with abi=zebin`, position);
}

/** A pass that changes nothing. */
export function refuseRuntimeFeatures(fn: NirFunction, { info, entry }: Shader): boolean {
  forEachInstr(fn.body, (instr) => {
    const feature = featureOf(instr);
    if (feature) refuse(feature, instr.position);
  });
  if (entry && info.images.length > 0) refuse('images', null);
  if (entry && info.samplers.length > 0) refuse('samplers', null);
  return false;
}
