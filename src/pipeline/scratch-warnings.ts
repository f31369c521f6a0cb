import { type Diagnostic, diagnosticAt } from '../support/errors.ts';
import type { CompiledKernel } from './compile-kernel.ts';

/** What a kernel keeps in scratch memory, where each access costs as much as one to a buffer. */
export function scratchWarnings({ binary, prepared, position, spillPosition }: CompiledKernel): Diagnostic[] {
  const { name, platform, simd, stats, scratchBytes } = binary;
  const arrays = scratchBytes > 0 ? prepared.info.scratchVariables : [];
  const warnings = arrays.map(({ sizeBytes, use }) =>
    diagnosticAt(
      use ?? position,
      `a private array of ${sizeBytes} bytes is in scratch memory, which is slow; constant indices would keep it in registers`,
    ),
  );
  if (stats.spills > 0) {
    const counts = `${stats.spills} stores and ${stats.fills} loads at SIMD${simd} on ${platform}`;
    warnings.push(
      diagnosticAt(
        spillPosition ?? position,
        `${name} spills registers to scratch memory, most of all here (${counts})`,
      ),
    );
  }
  return warnings.map((warning) => ({ ...warning, message: `${warning.message} [scratchWarnings]` }));
}
