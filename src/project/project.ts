import { existsSync, realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { statOf } from '../support/file-stamps.ts';
import { type CompiledImport, compileImport, failedImport } from './compile-import.ts';
import { type HeaderFiles, headerFiles } from './header-files.ts';
import { ImportTypes, type TypesReport } from './import-types.ts';
import { checkOptions, configCandidates, loadProjectSettings, type Options, type ProjectSettings } from './options.ts';
import { withProgressLine } from './progress-line.ts';
import { type ImportRequest, requestKey } from './request.ts';
import { ImportScanner } from './scan/import-scanner.ts';

const MAX_ATTEMPTS = 3;

/** What the plugin does in every host: settings, compiles, headers and types. It knows no bundler. */
export class Project {
  readonly #options: Options;
  #root = '';
  #types!: ImportTypes;
  #emitsHeaders = false;
  #settings: Promise<ProjectSettings> | undefined;
  /** The imports of the current build. */
  readonly #loaded = new Map<string, CompiledImport>();
  #typesQueue: Promise<unknown> = Promise.resolve();

  constructor(options: Options = {}) {
    checkOptions(options, '.');
    this.#options = options;
    this.attach({ root: process.cwd(), hasOutput: true });
  }

  /** A host that only serves modules has no output, and no headers are made for it. */
  attach({ root, hasOutput }: { root: string; hasOutput: boolean }): void {
    this.#emitsHeaders = hasOutput && this.#options.headers !== false;
    const folder = resolve(root, this.#options.root ?? '.');
    if (folder === this.#root) return;
    this.#root = folder;
    this.#types = new ImportTypes(folder, (request) => this.#compile(request));
    this.#settings = undefined;
  }

  startBuild(): void {
    this.#settings = undefined;
    this.#loaded.clear();
  }

  async load(request: ImportRequest): Promise<CompiledImport> {
    const compiled = await this.#compile(request);
    this.addToBuild(compiled);
    return compiled;
  }

  addToBuild(compiled: CompiledImport): void {
    this.#loaded.set(requestKey(compiled.request), compiled);
  }

  headers(): HeaderFiles {
    const { headers } = this.#options;
    return headerFiles(this.#emitsHeaders ? this.#loaded.values() : [], typeof headers === 'string' ? headers : '');
  }

  /** Writes the types file afresh, unless it is switched off. */
  writeTypes(): Promise<TypesReport | undefined> {
    return this.#updateTypes(() => {
      this.#types.reset(this.#loaded.values());
      return true;
    });
  }

  /** A bundler's root may be a mere working directory, which is no place to scan or to write types in. */
  isRootCertain(): boolean {
    if (this.#options.root || this.#options.dts) return true;
    const root = join(realpathSync(this.#root), sep);
    const files = [...this.#loaded.values()].map(({ request }) => request.file);
    if (files.some((file) => file.startsWith(root))) return true;
    return files.length > 0 && existsSync(join(root, 'package.json')) && importsAnyOf(root, files);
  }

  /** For hosts that stay up between changes. Writes the types file if the change bears on it. */
  fileChanged(path: string): Promise<TypesReport | undefined> {
    if (!this.#configFiles().includes(path)) return this.#updateTypes(() => this.#types.invalidate(path));
    this.startBuild();
    return this.writeTypes();
  }

  /** One update at a time, so that an older result never overwrites a newer one. */
  #updateTypes(prepare: () => boolean): Promise<TypesReport | undefined> {
    const update = this.#typesQueue.then(async () => {
      const { dts } = await this.#currentSettings();
      return dts && prepare() ? this.#types.write(dts) : undefined;
    });
    this.#typesQueue = update.catch(() => undefined);
    return update;
  }

  #currentSettings(): Promise<ProjectSettings> {
    this.#settings ??= loadProjectSettings(this.#options, this.#root);
    return this.#settings;
  }

  #configFiles(): string[] {
    return configCandidates(this.#options, this.#root);
  }

  /** A header is watched only once the compile has named it, which would miss an edit made meanwhile. */
  async #compile(request: ImportRequest): Promise<CompiledImport> {
    for (let attempt = 1; ; attempt++) {
      const startMs = Date.now();
      const compiled = await this.#compileOnce(request);
      const isStale = [...compiled.dependencies, ...compiled.missing].some((file) => savedSince(file, startMs));
      if (!isStale || attempt === MAX_ATTEMPTS) return compiled;
    }
  }

  async #compileOnce(request: ImportRequest): Promise<CompiledImport> {
    const run = async (): Promise<CompiledImport> =>
      compileImport(request, (await this.#currentSettings()).defaults, this.#emitsHeaders);
    const running = this.#options.progress === false ? run() : withProgressLine(run);
    const compiled = await running.catch((error) => failedImport(request, error));

    const files = [...compiled.dependencies, ...this.#configFiles()];
    const missing = [...compiled.missing, ...files.filter((file) => !existsSync(file))];
    return { ...compiled, dependencies: files.filter(existsSync), missing };
  }
}

function importsAnyOf(root: string, kernelFiles: string[]): boolean {
  return new ImportScanner(root).scan().imports.some(({ request }) => request && kernelFiles.includes(request.file));
}

/** A time in the future comes from another machine's clock, and says nothing. */
function savedSince(file: string, startMs: number): boolean {
  const savedMs = Math.floor(statOf(file)?.ctimeMs ?? 0);
  return savedMs > startMs && savedMs <= Date.now();
}
