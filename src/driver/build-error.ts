import { CompileError, type Diagnostic } from '../support/errors.ts';

/** The files that an outcome depends on, by absolute path. */
export interface BuildInputs {
  /** Every file that was read: sources, headers and linked files. */
  dependencies: string[];
  /** Files that were looked for and not found. Creating one may change the outcome. */
  missing: string[];
}

/** A failed compile, with the files to watch for a repair. */
export class BuildError extends CompileError implements BuildInputs {
  readonly dependencies: string[];
  readonly missing: string[];

  constructor(diagnostics: Diagnostic[], { dependencies, missing }: BuildInputs) {
    super(diagnostics);
    this.dependencies = dependencies;
    this.missing = missing;
  }
}
