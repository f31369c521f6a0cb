import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { FileTrace } from '../../frontend/clang/source-files.ts';
import type { FrontendOptions } from '../../frontend/compile-to-spirv.ts';
import { readSpirv } from '../../spirv/read-spirv.ts';
import { badInput, CompileError, type Diagnostic, mapDiagnosticPaths } from '../../support/errors.ts';
import { checkLimit } from '../../support/limits.ts';
import { digest, type FileDigests } from '../cache/digest.ts';
import { mapFlagPaths, portablePath } from '../options/paths.ts';
import { type Program, programOf } from './program.ts';

/** What the SPIR-V of a source is wanted for. */
export interface SourceMode
  extends Pick<
    FrontendOptions,
    'library' | 'kernelsOnly' | 'mesaClc' | 'unoptimized' | 'runtimeFeatures' | 'matrixUnit'
  > {
  keepLlvm: boolean;
}

export interface LoadRequest {
  files: string[];
  /** How to run clang. Absent when `files` is one SPIR-V module. */
  source?: SourceMode & {
    flags: string[];
    fp64: boolean;
    clang?: string;
    readableRoot?: string;
  };
}

export interface LoadedProgram extends Program {
  warnings: Diagnostic[];
  llvm?: string;
}

export interface StepContext {
  folder: string;
  /** The step records here what it reads, whether or not it succeeds. */
  inputs: FileDigests;
}

export function recordTrace({ digests = {}, missing = [] }: Partial<FileTrace>, { folder, inputs }: StepContext): void {
  for (const path of missing) inputs[portablePath(folder, path)] = null;
  for (const [path, seen] of Object.entries(digests)) inputs[portablePath(folder, path)] = seen;
}

function loadSpirv(file: string, { folder, inputs }: StepContext): LoadedProgram {
  const path = resolve(folder, file);
  const place = { file, line: 0, column: 0 };
  inputs[file] = null;
  let bytes: Uint8Array;
  try {
    checkLimit('spirvBytes', statSync(path).size, place);
    bytes = readFileSync(path);
  } catch (error) {
    if (error instanceof CompileError) throw error;
    throw badInput(`cannot read the file (${(error as NodeJS.ErrnoException).code})`, place);
  }
  inputs[file] = digest(bytes);
  return { ...programOf(readSpirv(bytes, file)), warnings: [] };
}

export async function loadStep({ files, source }: LoadRequest, context: StepContext): Promise<LoadedProgram> {
  if (!source) return loadSpirv(files[0], context);
  const { folder } = context;
  const absolute = (path: string): string => resolve(folder, path);
  const { compileToSpirv } = await import('../../frontend/compile-to-spirv.ts');
  // Clang loads on other threads, and the next step is likely to run on this one. If this fails, that step will say so.
  import('./kernel-step.ts').catch(() => {});
  const result = await compileToSpirv({
    files: files.map(absolute),
    flags: mapFlagPaths(source.flags, absolute),
    fp64: source.fp64,
    defaultStd: 'CL3.0',
    library: source.library,
    kernelsOnly: source.kernelsOnly,
    mesaClc: source.mesaClc,
    unoptimized: source.unoptimized,
    runtimeFeatures: source.runtimeFeatures,
    matrixUnit: source.matrixUnit,
    clang: source.clang,
    readableRoot: source.readableRoot && absolute(source.readableRoot),
  }).catch((error) => {
    recordTrace(error, context);
    throw error;
  });
  recordTrace(result, context);
  return {
    ...programOf(result.module),
    missesFp64: result.missesFp64,
    warnings: result.warnings.map((each) => mapDiagnosticPaths(each, (path) => portablePath(folder, path))),
    llvm: source.keepLlvm ? result.llvm : undefined,
  };
}
