import { mergeSettings, type ResolvedSettings, toCompileOptions, toLibraryOptions } from '../config/settings.ts';
import type { BuildInputs } from '../driver/build-error.ts';
import { compile } from '../driver/compile.ts';
import { compileLibrary } from '../driver/compile-library.ts';
import { type ExportTypes, kernelTypes, LIBRARY_TYPES } from '../output/declarations.ts';
import { defaultKernelName } from '../output/default-kernel.ts';
import { kernelModule, libraryModule } from '../output/es-module.ts';
import { CompileError, type Diagnostic, diagnosticAt } from '../support/errors.ts';
import { type ImportRequest, querySettings } from './request.ts';

export interface Header {
  prefix: string;
  text: string;
}

/** What became of one import. A failure lists its files too, so that watch mode can recover from it. */
export interface CompiledImport {
  request: ImportRequest;
  code: string;
  types: ExportTypes;
  headers: Header[];
  errors: Diagnostic[];
  warnings: Diagnostic[];
  /** The files that were read. */
  dependencies: string[];
  /** The files and folders that were looked for and not found. */
  missing: string[];
}

type Outcome = Omit<CompiledImport, 'request' | 'errors'>;

export async function compileImport(
  request: ImportRequest,
  defaults: ResolvedSettings,
  wantsHeaders: boolean,
): Promise<CompiledImport> {
  const settings = mergeSettings(defaults, querySettings(request));
  const outcome = settings.nir ? library(request.file, settings) : kernels(request.file, settings, wantsHeaders);
  return { request, errors: [], ...(await outcome) };
}

export function failedImport(request: ImportRequest, error: unknown): CompiledImport {
  const { dependencies = [], missing = [] } = error as Partial<BuildInputs>;
  const diagnostics =
    error instanceof CompileError ? error.diagnostics : [diagnosticAt(null, (error as Error).stack ?? String(error))];
  return {
    request,
    code: '',
    types: new Map(),
    headers: [],
    errors: diagnostics.map((diagnostic) => ({ ...diagnostic, file: diagnostic.file || request.file })),
    warnings: [],
    dependencies: [...new Set([request.file, ...dependencies])],
    missing,
  };
}

async function library(file: string, settings: ResolvedSettings): Promise<Outcome> {
  const result = await compileLibrary(toLibraryOptions([file], settings));
  const { prefix, header, warnings, dependencies, missing } = result;
  const headers = [{ prefix, text: header }];
  return { code: libraryModule(result), types: LIBRARY_TYPES, headers, warnings, dependencies, missing };
}

async function kernels(file: string, settings: ResolvedSettings, wantsHeaders: boolean): Promise<Outcome> {
  const options = toCompileOptions([file], settings);
  const { emit, entry } = options;
  if (wantsHeaders) options.emit = [...emit, 'header'];
  const { kernels: byName, prefixes, warnings, dependencies, missing } = await compile(options);

  const compiled = Object.values(byName);
  const exported = emit.includes('header') ? compiled : compiled.map((kernel) => ({ ...kernel, header: undefined }));
  const defaultName = defaultKernelName(Object.keys(byName), file, entry);
  return {
    code: kernelModule(exported, defaultName),
    types: kernelTypes(exported, defaultName),
    headers: wantsHeaders ? compiled.map(({ name, header }) => ({ prefix: prefixes[name], text: header! })) : [],
    warnings,
    dependencies,
    missing,
  };
}
