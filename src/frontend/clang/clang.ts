import type { SourceFiles } from './source-files.ts';

/** One run of `clang -cc1`. Paths are the host's, and absolute. */
export interface ClangJob {
  /** Options that hold no path. */
  readonly options: string[];
  /** Options that are followed by a path, such as `-I`. */
  readonly pathOptions: [option: string, path: string][];
  /** Source text that comes before everything else. */
  readonly prelude: string;
  /** Joined in order. */
  readonly inputs: string[];
  /** Through which every file is read, and every look-up recorded. */
  readonly files: SourceFiles;
  /** Makes a trial of the run: it fails past this much output, and gets no more memory than it starts with. */
  readonly maxOutputBytes?: number;
}

export interface ClangOutput {
  readonly succeeded: boolean;
  /** LLVM IR or preprocessed source, a character for each byte. */
  readonly text: string;
  readonly log: string;
}

export interface Clang {
  /** Whether `-mllvm -opt-disable` can switch single passes off, as from LLVM 22. */
  readonly canDisablePasses: boolean;
  /** Whether a run is held to the limits on memory and output. */
  readonly isBounded: boolean;
  run(job: ClangJob): Promise<ClangOutput>;
  /** The host's name for a file that the log or the IR names. Empty for a file that is not the user's. */
  hostPath(path: string): string;
}
