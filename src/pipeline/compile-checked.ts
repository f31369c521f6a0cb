import type { Binary } from '../kernel/binary.ts';
import type { LineTable } from '../kernel/debug-info.ts';
import type { Probes } from '../kernel/probes.ts';
import { insertProbes } from '../middle/probes/insert-probes.ts';
import { spirvToNir } from '../middle/spirv-to-nir/spirv-to-nir.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { withPlace } from '../support/errors.ts';
import { compileTranslated, type KernelOptions } from './compile-kernel.ts';
import { lineTable } from './line-table.ts';

export interface CheckedBinary extends Probes {
  binary: Binary;
  lines: LineTable;
}

/** The checked build of a kernel. `module` should be unoptimised, and `simd` that of the kernel itself. */
export function compileChecked(module: SpirvModule, entry: string, options: KernelOptions<unknown>): CheckedBinary {
  const kernel = spirvToNir(module, entry, options.abi, { marksDeclarations: true });
  const probes = withPlace(kernel.position, () => insertProbes(kernel));
  // The scheduler would move accesses past their probes, which lie in another memory.
  const { binary, listing } = compileTranslated(kernel, {
    ...options,
    largeBuffers: true,
    largeFile: false, // It must take every work-group that the kernel itself takes.
    stress: { noSchedule: true },
  });
  const { files, rows } = lineTable(listing(), kernel.position);
  const changes = rows.filter((row, i) => i === 0 || row.some((field, n) => n > 0 && field !== rows[i - 1][n]));
  return { ...probes, binary, lines: { files, rows: changes } };
}
