/**
 * Constant data cannot hold addresses, as the driver relocates nothing in it. A constant that holds some, and whose
 * loads have not all been folded, therefore becomes a private variable that is filled when the function starts.
 */

import { Builder } from '../../nir/builder.ts';
import type { Instr, MemoryMode, Variable } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import { Block, firstBlock, type NirFunction, type Shader } from '../../nir/shader.ts';
import { forEachInstr } from '../../nir/walk.ts';

const widened = (mode?: MemoryMode): MemoryMode | undefined =>
  mode === 'mem_constant' || mode === 'mem_global' ? 'mem_generic' : mode;

export function lowerPointerConstants(fn: NirFunction, shader: Shader): boolean {
  const prologue = new Builder(fn, [new Block()]);
  const copies = new Map<Variable, Variable>();
  const placeOf = (variable: Variable): Variable => {
    if (!variable.pointers?.length) return variable;
    if (!copies.has(variable))
      copies.set(variable, prologue.local(variable.name, variable.sizeBytes, variable.alignBytes));
    return copies.get(variable)!;
  };
  forEachInstr(fn.body, (instr) => {
    if (instr.op === 'deref_var') instr.attrs = { variable: placeOf(instr.attrs.variable!) };
  });
  if (copies.size === 0) return false;

  // Any pointer to constants may now be a private one, unless it came from outside.
  rewrite(fn, (_, instr: Instr) => {
    const { op, srcs, attrs } = instr;
    if (op === 'deref_cast') {
      return srcs[0].op === 'load_kernel_input' || widened(attrs.mode) === attrs.mode ? undefined : srcs[0];
    }
    if (op === 'load_deref') instr.attrs = { ...attrs, mode: widened(attrs.mode) };
    if (op === 'memcpy_deref') instr.attrs = { ...attrs, srcMode: widened(attrs.srcMode) };
    return undefined;
  });

  for (const [original, copy] of copies) {
    const { sizeBytes, alignBytes: alignMul, pointers } = original;
    const address = prologue.addressOf(copy);
    if (pointers!.length * 8 < sizeBytes) {
      const data: Variable = { ...original, pointers: [] };
      shader.variables.push(data);
      const attrs = { mode: 'function_temp', alignMul, srcMode: 'mem_constant', srcAlignMul: alignMul } as const;
      prologue.intrinsic('memcpy_deref', [address, prologue.addressOf(data), prologue.int(sizeBytes, 64)], attrs);
    }
    for (const { offset, variable, addend } of pointers!) {
      const srcs = [
        prologue.addOffset(address, offset),
        prologue.addOffset(prologue.addressOf(placeOf(variable)), addend),
      ];
      prologue.intrinsic('store_deref', srcs, { mode: 'function_temp', alignMul, alignOffset: offset % alignMul });
    }
  }
  const first = firstBlock(fn.body);
  first.instrs = prologue.block.instrs.concat(first.instrs);
  return true;
}
