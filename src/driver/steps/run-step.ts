/**
 * A compile is a few steps, each cached and scheduled on its own. Requests and outcomes are plain data that can cross
 * threads, and their paths are relative to one folder, so they stay valid when a project moves.
 */

import { CompileError, type Diagnostic } from '../../support/errors.ts';
import { outOfStack } from '../../support/limits.ts';
import type { FileDigests } from '../cache/digest.ts';

/** Loaded on demand: a SPIR-V input needs no clang, and a library no back end. */
const STEPS: {
  load: () => Promise<typeof import('./load-step.ts').loadStep>;
  link: () => Promise<typeof import('./link-step.ts').linkStep>;
  kernel: () => Promise<typeof import('./kernel-step.ts').kernelStep>;
  checked: () => Promise<typeof import('./checked-step.ts').checkedStep>;
  library: () => Promise<typeof import('./library-step.ts').libraryStep>;
  source: () => Promise<typeof import('./source-step.ts').sourceStep>;
} = {
  load: async () => (await import('./load-step.ts')).loadStep,
  link: async () => (await import('./link-step.ts')).linkStep,
  kernel: async () => (await import('./kernel-step.ts')).kernelStep,
  checked: async () => (await import('./checked-step.ts')).checkedStep,
  library: async () => (await import('./library-step.ts')).libraryStep,
  source: async () => (await import('./source-step.ts')).sourceStep,
};

export type StepName = keyof typeof STEPS;
type Step<Name extends StepName> = Awaited<ReturnType<(typeof STEPS)[Name]>>;
export type StepRequest<Name extends StepName> = Parameters<Step<Name>>[0];
export type StepValue<Name extends StepName> = Awaited<ReturnType<Step<Name>>>;

export interface StepCall<Name extends StepName> {
  step: Name;
  request: StepRequest<Name>;
  /** The absolute path that relative ones start from. */
  folder: string;
}

/** A fault is the message and stack of an exception that bad input does not explain. */
export type Outcome<Name extends StepName> = { inputs: FileDigests } & (
  | { value: StepValue<Name> }
  | { errors: Diagnostic[] }
  | { fault: { message: string; stack?: string } }
);

export async function runStep<Name extends StepName>({
  step,
  request,
  folder,
}: StepCall<Name>): Promise<Outcome<Name>> {
  const inputs: FileDigests = {};
  try {
    const run = await STEPS[step]();
    return { inputs, value: (await run(request as never, { folder, inputs })) as StepValue<Name> };
  } catch (error) {
    if (error instanceof CompileError) return { inputs, errors: error.diagnostics };
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    if (message === 'Maximum call stack size exceeded') return { inputs, errors: outOfStack().diagnostics };
    return { inputs, fault: { message, stack } };
  }
}
