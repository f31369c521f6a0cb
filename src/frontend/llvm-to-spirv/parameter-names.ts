import type { LlvmFunction } from '../llvm/ir.ts';

/**
 * The parameters of a definition as its source names them, each a C identifier. LLVM numbers a name that clang has
 * taken for itself, such as `entry`, so the slot `entry.addr` that the parameter is first stored in is the better witness.
 */
export function parameterNames({ parameters, readBody }: LlvmFunction): string[] {
  if (!readBody) return [];
  const slots = new Map<string, string>();
  for (const { opcode, operands } of readBody()[0].instructions) {
    const [value, slot] = operands;
    if (opcode !== 'store' || value.kind !== 'local' || slot.kind !== 'local') continue;
    if (slot.name.endsWith('.addr')) slots.set(value.name, slot.name.slice(0, -'.addr'.length));
  }
  return parameters.map(({ name }, i) => {
    const written = slots.get(name) ?? name;
    // A struct result is `agg.result`, and a parameter without a name has a number.
    return /^\d*$/.test(written) ? `arg${i}` : written.replaceAll('.', '_');
  });
}
