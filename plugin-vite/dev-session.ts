import { resolve } from 'node:path';
import {
  type DevEnvironment,
  type EnvironmentModuleNode,
  isFileLoadingAllowed,
  normalizePath,
  type ViteDevServer,
} from 'vite';
import type { BuildInputs } from '../src/driver/build-error.ts';
import { type LoadContext, PLUGIN_NAME, typeWarnings } from '../src/plugin/factory.ts';
import { InputWatcher } from '../src/plugin/input-watcher.ts';
import type { CompiledImport } from '../src/project/compile-import.ts';
import type { TypesReport } from '../src/project/import-types.ts';
import type { Project } from '../src/project/project.ts';
import { type ImportRequest, querySettings } from '../src/project/request.ts';

/** Watches the inputs of the types file, as a module's id watches those of its kernel. */
const TYPES_OWNER = '\0types';

/**
 * The plugin's state in a dev server, vitest's included. Vite watches little outside its root, and knows nothing of a
 * load that failed. So every input is followed here, and Vite hears of a change as one to the imported file.
 */
export class DevSession {
  readonly #server: ViteDevServer;
  readonly #project: Project;
  readonly #loadedById = new Map<string, { file: string; failed: boolean }>();
  readonly #inputs = new InputWatcher((owners, paths) => this.#inputsChanged(owners, paths));
  #typesWritten: Promise<void>;
  /** The file whose change Vite is hearing of at this moment. */
  #announced: string | undefined;
  #isClosed = false;

  constructor(project: Project, server: ViteDevServer) {
    this.#project = project;
    this.#server = server;
    this.#typesWritten = this.#followTypes(project.writeTypes());
    // Ahead of Vite's own listeners, so that a changed config file is forgotten before anything is loaded again.
    for (const event of ['change', 'add', 'unlink'] as const) {
      server.watcher.prependListener(event, (path: string) => this.#viteSaw(resolve(path), event === 'change'));
    }
  }

  watch(compiled: CompiledImport, id: string): void {
    this.#loadedById.set(id, { file: resolve(compiled.request.file), failed: compiled.errors.length > 0 });
    this.#watchInputs(id, compiled);
  }

  /** Vite sends no update for a module that has never loaded, which would leave its error on the page. */
  reloadIfNeverLoaded(environment: DevEnvironment, modules: EnvironmentModuleNode[]): void {
    const isStuck = ({ id, isSelfAccepting }: EnvironmentModuleNode): boolean | undefined =>
      isSelfAccepting === undefined && this.#loadedById.get(id!)?.failed;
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
    this.#isClosed = true;
    this.#inputs.clear();
    await this.#typesWritten;
  }

  #watchInputs(owner: string, inputs: BuildInputs): void {
    if (this.#server.config.server.watch !== null && !this.#isClosed) this.#inputs.set(owner, inputs);
  }

  #viteSaw(path: string, isEdit: boolean): void {
    if (this.#announced !== undefined) return;
    this.#followTypes(this.#project.fileChanged(path));
    this.#announced = isEdit ? path : undefined;
    this.#inputs.check();
    this.#announced = undefined;
  }

  /** Vite and vitest both listen to the watcher, and each knows what to do when a kernel file changes. */
  #inputsChanged(owners: string[], paths: string[]): void {
    const known = this.#announced;
    for (const path of paths) if (path !== known) this.#followTypes(this.#project.fileChanged(path));
    for (const file of new Set(owners.flatMap((id) => this.#loadedById.get(id)?.file ?? []))) {
      this.#announced = file;
      if (file !== known) this.#server.watcher.emit('change', file);
    }
    this.#announced = known;
  }

  #followTypes(update: Promise<TypesReport | undefined>): Promise<void> {
    const watched = update.then((report) => {
      if (report) this.#watchInputs(TYPES_OWNER, report);
      return report;
    });
    this.#typesWritten = typeWarnings(watched).then((warnings) => {
      for (const warning of warnings) this.#server.config.logger.warnOnce(`[${PLUGIN_NAME}] ${warning}`);
    });
    return this.#typesWritten;
  }
}
