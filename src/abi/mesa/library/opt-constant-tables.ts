/**
 * Turns loads from small constant tables into selects. Mesa's drivers link a library without laying out constant
 * memory, and LLVM makes such tables even from a plain `switch`.
 */

import type { Builder } from '../../../nir/builder.ts';
import { alignmentOf, type Instr, type Variable } from '../../../nir/instr.ts';
import { rewrite } from '../../../nir/rewrite.ts';
import type { NirFunction } from '../../../nir/shader.ts';

/** The most scalars that one load may choose among, over all its components. */
const MAX_CHOICES = 256;
const MAX_TERMS = 8;

export function optConstantTables(fn: NirFunction): boolean {
  return rewrite(fn, (b, load) => {
    if (load.op !== 'load_deref' || load.attrs.mode !== 'mem_constant') return undefined;
    const terms = termsOf(load.srcs[0]);
    const base = terms.find(({ op }) => op === 'deref_var');
    const table = base?.attrs.variable;
    if (!table?.initializer || table.pointers?.length) return undefined;

    const rest = terms.filter((term) => term !== base);
    const stepBytes = Math.min(alignmentOf(load.attrs), table.alignBytes);
    const count = Math.floor((table.sizeBytes - (load.bitSize / 8) * load.components) / stepBytes) + 1;
    if (count < 1 || count * load.components > MAX_CHOICES) return undefined;

    const offset = rest.reduce((sum, term) => b.alu('iadd', sum, b.u2u(term, 32)), b.int(0));
    const choices = Array.from({ length: count }, (_, i) => i * stepBytes);
    const select = (component: number): Instr => {
      const valueAt = (at: number): Instr => read(b, table, at + (component * load.bitSize) / 8, load.bitSize);
      const step = (others: Instr, at: number): Instr => b.alu('bcsel', b.alu('ieq', offset, at), valueAt(at), others);
      return choices.slice(1).reduce(step, valueAt(choices[0]));
    };
    return b.vec(Array.from({ length: load.components }, (_, component) => select(component)));
  });
}

/** The values that an address is the sum of. */
function termsOf(address: Instr): Instr[] {
  const terms = [address];
  for (let i = 0; i < terms.length && terms.length < MAX_TERMS; ) {
    if (terms[i].op === 'iadd') terms.splice(i, 1, ...terms[i].srcs);
    else i++;
  }
  return terms;
}

function read(b: Builder, { initializer }: Variable, offset: number, bitSize: number): Instr {
  const bytes = initializer!.subarray(offset, offset + bitSize / 8);
  return b.int(
    bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n),
    bitSize,
  );
}
