export type { Kernel, KernelArg, ProgData, Reloc, ValueLayout } from '../kernel/kernel.ts';
export { CompileError, type Diagnostic } from '../support/errors.ts';
