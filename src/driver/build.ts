import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { clangIdentity } from '../frontend/clang/clang-identity.ts';
import type { AbiName } from '../kernel/abi.ts';
import {
  CompileError,
  type Diagnostic,
  diagnosticAt,
  formatDiagnostic,
  InternalError,
  mapDiagnosticPaths,
} from '../support/errors.ts';
import { settleAll } from '../support/settle-all.ts';
import { BuildError, type BuildInputs } from './build-error.ts';
import { digestOfFile } from './cache/digest.ts';
import { DiskCache, defaultCacheFolder } from './cache/disk-cache.ts';
import { CONTAINERS } from './containers.ts';
import { isSpirvFile } from './is-spirv-file.ts';
import { frontendFlags, offersMatrixUnit } from './options/gpu-features.ts';
import { DEFAULT_TIMEOUT_SECONDS, type SourceOptions } from './options/options.ts';
import { absolutePath, mapFlagPaths, portablePath } from './options/paths.ts';
import type { LoadedProgram, LoadRequest, SourceMode } from './steps/load-step.ts';
import type { Program } from './steps/program.ts';
import type { StepName, StepRequest, StepValue } from './steps/run-step.ts';
import { runOnce } from './workers/run-once.ts';

/** What every compile reports beside its product. */
export interface BuildReport extends BuildInputs {
  warnings: Diagnostic[];
}

/** The ABI decides which features the source is told of. */
export type BuildOptions = SourceOptions & { abi?: AbiName; platform?: string };

export interface ProgramOptions {
  /** The module is for a NIR library, which implies `createLibrary`. */
  nir?: boolean;
  /** Keep the exports, and allow imports that nothing defines. */
  createLibrary?: boolean;
  /** The module itself is the product: a lone one is linked too, and a function that we cannot translate is an error. */
  standalone?: boolean;
  mesaClc?: SourceMode['mesaClc'];
  /** Only kernels will be made of it, so unused functions need not be exported. */
  kernelsOnly?: boolean;
  keepLlvm?: boolean;
  /** For a checked build, after the real one: the warnings stay those of that. */
  unoptimized?: boolean;
}

/** One call of the API. It runs that call's steps, and gathers what they read and what they warn of. */
export class Build {
  /** The first source. Paths in SPIR-V start from its folder. */
  readonly file: string;
  readonly #options: BuildOptions;
  readonly #files: string[];
  readonly #cache: DiskCache | undefined;
  readonly #dependencies = new Set<string>();
  readonly #missing = new Set<string>();
  #warnings: Diagnostic[] = [];

  constructor(options: BuildOptions) {
    this.#options = options;
    this.#files = options.files.map((file) => absolutePath(file));
    this.file = this.#files[0];
    if (options.cache !== false) this.#cache = new DiskCache(resolve(options.cache ?? defaultCacheFolder()));
  }

  report(): BuildReport {
    return { warnings: this.#warnings, dependencies: [...this.#dependencies], missing: [...this.#missing] };
  }

  /** Adds those that are new: kernels share functions, and platforms share kernels. */
  warn(warnings: Diagnostic[]): void {
    const all = [...this.#warnings, ...warnings.map((each) => placed(each, this.file))];
    this.#warnings = [...new Map(all.map((each) => [formatDiagnostic(each), each])).values()];
  }

  /** An error about the source as a whole. */
  error(message: string): BuildError {
    return new BuildError([{ ...diagnosticAt(null, message), file: this.file }], this.report());
  }

  /** Turns the sources, and whatever they link, into one SPIR-V module. */
  async program({
    nir = false,
    createLibrary = nir,
    standalone = false,
    mesaClc,
    kernelsOnly = false,
    keepLlvm = false,
    unoptimized,
  }: ProgramOptions = {}): Promise<Program & { llvm?: string }> {
    const units = [this.#files, ...(this.#options.link ?? []).map((file) => [absolutePath(file)])];
    const runtimeFeatures = this.#options.abi && CONTAINERS[this.#options.abi].runtimeFeatures;
    const mode = {
      library: nir,
      kernelsOnly: kernelsOnly && units.length === 1,
      keepLlvm,
      mesaClc,
      unoptimized,
      runtimeFeatures,
      matrixUnit: offersMatrixUnit(this.#options),
    };
    const loaded = await settleAll(units.map((files) => this.#load(files, mode))).catch((error) => {
      // Units that finished after the one that failed have added their files since.
      throw error instanceof CompileError ? new BuildError(error.diagnostics, this.report()) : error;
    });
    if (!unoptimized)
      this.#warnings = loaded.flatMap(({ warnings }, i) => warnings.map((each) => placed(each, units[i][0])));
    if (loaded.length === 1 && !standalone) return loaded[0];
    const modules = loaded.map(({ spirv }, i) => ({ spirv, file: portablePath(dirname(this.file), units[i][0]) }));
    const linked = await this.run('link', { modules, createLibrary, standalone }, `linking ${basename(this.file)}`);
    return { ...linked, llvm: loaded[0].llvm, missesFp64: loaded.some((each) => each.missesFp64) };
  }

  /** Paths in `request` start from the folder of `file`. */
  async run<Name extends StepName>(
    step: Name,
    request: StepRequest<Name>,
    label: string,
    { file = this.file, environment }: { file?: string; environment?: unknown } = {},
  ): Promise<StepValue<Name>> {
    const folder = dirname(file);
    const timeoutSeconds = this.#options.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    const outcome = await runOnce(
      { step, request, folder },
      { cache: this.#cache, timeoutSeconds, label, environment },
    );
    for (const [path, seen] of Object.entries(outcome.inputs)) {
      (seen === null ? this.#missing : this.#dependencies).add(resolve(folder, path));
    }
    if ('value' in outcome) return outcome.value;
    if ('errors' in outcome) {
      throw new BuildError(
        outcome.errors.map((each) => placed(each, file)),
        this.report(),
      );
    }
    const { message, stack } = outcome.fault;
    const cause = Object.assign(new Error(message), { stack });
    throw Object.assign(
      new InternalError(`${label}: ${message.replace(/^internal error: /, '')}`, { cause }),
      this.report(),
    );
  }

  async #load(files: string[], mode: SourceMode): Promise<LoadedProgram> {
    const flags = frontendFlags(this.#options);
    const { fp64 = false, clang, readableRoot } = this.#options;
    // Even a step that is stopped before it can say what it read depends on these.
    const digests = files.map(digestOfFile);
    for (const [i, file] of files.entries()) (digests[i] === null ? this.#missing : this.#dependencies).add(file);
    if (files.length > 1 && files.some(isSpirvFile)) {
      throw this.error("a SPIR-V file cannot be joined with other files; use 'link'");
    }
    const portable = (path: string): string => portablePath(dirname(files[0]), absolutePath(path));
    const request: LoadRequest = { files: files.map(portable) };
    if (!isSpirvFile(files[0])) {
      const root = readableRoot && portable(readableRoot);
      request.source = { flags: mapFlagPaths(flags, portable), fp64, clang, readableRoot: root, ...mode };
    }
    const targets = files.map((file, i) => digests[i] && linkTarget(file));
    const environment = [digests, targets, request.source && clangIdentity(clang)];
    return this.run('load', request, basename(files[0]), { file: files[0], environment });
  }
}

/** Where a source really lies, seen from its folder: one that is a symlink finds headers beside its target too. */
function linkTarget(file: string): string {
  return portablePath(realpathSync(dirname(file)), realpathSync(file));
}

/** The diagnostic with an absolute path. One that has no place of its own is about `file`. */
function placed(diagnostic: Diagnostic, file: string): Diagnostic {
  return mapDiagnosticPaths({ ...diagnostic, file: diagnostic.file || file }, (path) => resolve(dirname(file), path));
}
