import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { type CompiledImport, compileImport, failedImport } from './compile-import.ts';
import { type HeaderFiles, headerFiles } from './header-files.ts';
import { ImportTypes, type TypesReport } from './import-types.ts';
import { checkOptions, configCandidates, loadProjectSettings, type Options, type ProjectSettings } from './options.ts';
import { type ImportRequest, requestKey } from './request.ts';
import { withProgress } from './with-progress.ts';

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
    this.#loaded.set(requestKey(request), compiled);
    return compiled;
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

  /** Whether the build that has just ended is one of this project. Its root may be only a working directory. */
  builtOwnKernel(): boolean {
    const root = realpathSync(this.#root);
    return [...this.#loaded.values()].some(({ request }) => request.file.startsWith(root));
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

  async #compile(request: ImportRequest): Promise<CompiledImport> {
    const run = async (): Promise<CompiledImport> =>
      compileImport(request, (await this.#currentSettings()).defaults, this.#emitsHeaders);
    const running = this.#options.progress === false ? run() : withProgress(run);
    const compiled = await running.catch((error) => failedImport(request, error));

    const files = [...compiled.dependencies, ...this.#configFiles()];
    const missing = [...compiled.missing, ...files.filter((file) => !existsSync(file))];
    return { ...compiled, dependencies: files.filter(existsSync), missing };
  }
}
