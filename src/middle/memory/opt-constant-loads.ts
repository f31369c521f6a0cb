/** Replaces loads of constant variables by their values: at constant offsets, or anywhere if all bytes are alike. */

import type { Builder } from '../../nir/builder.ts';
import type { Instr, Variable } from '../../nir/instr.ts';
import { rewrite } from '../../nir/rewrite.ts';
import type { NirFunction, Shader } from '../../nir/shader.ts';
import { analyzeVariableAddresses } from './variable-addresses.ts';

const POINTER_BYTES = 8;

const uniformity = new WeakMap<Variable, boolean>();

function isUniform(variable: Variable): boolean {
  const { initializer, pointers } = variable;
  if (!uniformity.has(variable)) {
    uniformity.set(variable, !pointers?.length && initializer!.every((byte) => byte === initializer![0]));
  }
  return uniformity.get(variable)!;
}

function valueAt(b: Builder, { initializer, pointers = [] }: Variable, offset: number, bitSize: number): Instr {
  const end = offset + bitSize / 8;
  const overlapping = pointers.filter((pointer) => pointer.offset < end && offset < pointer.offset + POINTER_BYTES);
  const bytes = Array.from({ length: bitSize / 8 }, (_, i) => b.int(initializer![offset + i] ?? 0, 8));
  for (const pointer of overlapping) {
    const address = b.addOffset(b.addressOf(pointer.variable), pointer.addend);
    const part = (offset - pointer.offset) / bytes.length;
    if (Number.isInteger(part)) return b.repack([address], bitSize)[part];
    for (const [i, byte] of b.repack([address], 8).entries()) {
      if (pointer.offset + i >= offset && pointer.offset + i < end) bytes[pointer.offset + i - offset] = byte;
    }
  }
  return b.repack(bytes, bitSize)[0];
}

export function optConstantLoads(fn: NirFunction, shader: Shader): boolean {
  if (!shader.variables.some(({ initializer }) => initializer)) return false;
  const addresses = analyzeVariableAddresses(fn);
  return rewrite(fn, (b, { op, srcs, bitSize, components }) => {
    const address = op === 'load_deref' ? addresses.get(srcs[0]) : undefined;
    if (address?.variable.mode !== 'mem_constant' || !address.variable.initializer) return undefined;
    const { variable, offset, stride, viaInteger } = address;
    if (stride !== 0 && (viaInteger || !isUniform(variable))) return undefined;
    const start = stride === 0 ? offset : 0;
    return b.vec(
      Array.from({ length: components }, (_, i) => valueAt(b, variable, start + (i * bitSize) / 8, bitSize)),
    );
  });
}
