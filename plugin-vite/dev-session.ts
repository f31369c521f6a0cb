import { resolve } from 'node:path';
import {
  type DevEnvironment,
  type EnvironmentModuleNode,
  isFileLoadingAllowed,
  normalizePath,
  type ViteDevServer,
} from 'vite';
import type { CompiledImport } from '../src/plugin/compile-import.ts';
import { type LoadContext, PLUGIN_NAME, typeWarnings } from '../src/plugin/factory.ts';
import type { TypesReport } from '../src/plugin/import-types.ts';
import { MissingFiles } from '../src/plugin/missing-files.ts';
import type { Project } from '../src/plugin/project.ts';
import { type ImportRequest, querySettings } from '../src/plugin/request.ts';

/**
 * The plugin's state in a dev server, vitest's included. Vite's module graph holds only what a successful load has
 * read. The files of failed loads, and files that do not exist yet, are followed here.
 */
export class DevSession {
  readonly #server: ViteDevServer;
  readonly #failedById = new Map<string, CompiledImport>();
  readonly #kernelFileById = new Map<string, string>();
  readonly #missingFiles: MissingFiles;
  readonly #project: Project;
  #typesWritten: Promise<void>;
  #announcing = false;

  constructor(project: Project, server: ViteDevServer) {
    this.#project = project;
    this.#server = server;
    this.#missingFiles = new MissingFiles((path, id) => {
      this.#missingFiles.set(id, []);
      this.#followTypes(project.fileChanged(path));
      this.#announceChange(this.#kernelFileById.get(id)!);
    });
    this.#typesWritten = this.#followTypes(project.writeTypes());
    // Ahead of Vite's own listeners, so that a changed config file is forgotten before anything is loaded again.
    server.watcher.prependListener('change', (path: string) => this.#fileChanged(path));
    server.watcher.on('add', (path) => this.#fileChanged(path));
    server.watcher.on('unlink', (path) => this.#fileChanged(path));
  }

  watch(context: LoadContext, compiled: CompiledImport, id: string): void {
    const { request, dependencies, missing, errors } = compiled;
    this.#kernelFileById.set(id, resolve(request.file));
    if (this.#server.config.server.watch !== null) this.#missingFiles.set(id, missing);
    if (errors.length > 0) {
      this.#failedById.set(id, compiled);
      this.#server.watcher.add(dependencies);
    } else {
      this.#failedById.delete(id);
      for (const file of dependencies) if (file !== resolve(request.file)) context.addWatchFile(file);
    }
  }

  /** Vite sends no update for a module that has never loaded, which would leave its error on the page. */
  reloadIfNeverLoaded(environment: DevEnvironment, modules: EnvironmentModuleNode[]): void {
    const isStuck = ({ id, isSelfAccepting }: EnvironmentModuleNode): boolean =>
      isSelfAccepting === undefined && this.#failedById.has(id!);
    if (modules.some(isStuck)) environment.hot.send({ type: 'full-reload' });
  }

  /** Whoever reaches the server can ask for any URL. Unless a module imports it, it is held to `server.fs`. */
  checkAccess(context: LoadContext, request: ImportRequest, id: string): void {
    const { config, moduleGraph } = (context as unknown as { environment: DevEnvironment }).environment;
    if (config.consumer !== 'client' || moduleGraph.getModuleById(id)?.importers.size) return;
    const files = [request.file, ...(querySettings(request).link ?? [])];
    const denied = files.find((file) => !isFileLoadingAllowed(config, normalizePath(file)));
    if (denied) context.error(`${denied} is outside Vite's server.fs.allow, or in its server.fs.deny`);
  }

  async close(): Promise<void> {
    this.#missingFiles.clear();
    await this.#typesWritten;
  }

  #fileChanged(changed: string): void {
    const path = resolve(changed);
    this.#followTypes(this.#project.fileChanged(path));
    const failed = [...this.#failedById].filter(([, { dependencies }]) => dependencies.includes(path));
    const kernelFiles = new Set(failed.map(([id]) => this.#kernelFileById.get(id)!));
    if (this.#announcing) return;
    for (const file of kernelFiles) if (file !== path) this.#announceChange(file);
  }

  /** Vite and vitest both listen to the watcher, and each knows what to do when a kernel file changes. */
  #announceChange(kernelFile: string): void {
    this.#announcing = true; // Two failed kernels may link each other.
    this.#server.watcher.emit('change', kernelFile);
    this.#announcing = false;
  }

  #followTypes(update: Promise<TypesReport | undefined>): Promise<void> {
    this.#typesWritten = typeWarnings(update).then((warnings) => {
      for (const warning of warnings) this.#server.config.logger.warnOnce(`[${PLUGIN_NAME}] ${warning}`);
    });
    return this.#typesWritten;
  }
}
