/** Rollup and Rolldown. Vite's builds use the same hooks. */

import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Plugin, PluginContext } from 'rollup';
import type { UnpluginOptions } from 'unplugin';
import { finishTypes, type Host } from './factory.ts';
import { MissingFiles } from './missing-files.ts';
import { parseModuleId, toModuleId } from './module-id.ts';
import type { Project } from './project.ts';
import { KERNEL_ID, parseRequest } from './request.ts';

/** Resolves the path apart from its query, which resolvers would take for part of the path. */
const RESOLVE_ID: Plugin['resolveId'] = {
  filter: { id: KERNEL_ID },
  async handler(source, importer, options) {
    const request = parseRequest(source);
    if (!request?.query) return null;
    const resolved = await this.resolve(request.file, importer, { ...options, skipSelf: true });
    if (!resolved) return null;
    const file = resolved.id.replace(/\?.*/s, '');
    return { ...resolved, id: resolved.external ? `${file}?${request.query}` : toModuleId({ ...request, file }) };
  },
};

export interface RollupHost extends Host {
  hooks: { rollup: Partial<Plugin>; rolldown: UnpluginOptions['rolldown'] };
}

export function rollupHost(project: Project): RollupHost {
  const trigger = new RebuildTrigger();
  const missingFiles = new MissingFiles(() => trigger.fire());

  const rollup: Partial<Plugin> = {
    options({ cwd }: { cwd?: string; input?: unknown }) {
      if (cwd) project.attach({ root: cwd, hasOutput: true }); // Only Rolldown has this option.
    },
    buildStart() {
      missingFiles.clear();
      project.startBuild();
    },
    resolveId: RESOLVE_ID,
    async buildEnd() {
      for (const warning of await finishTypes(project)) this.warn(warning);
    },
    generateBundle: {
      order: 'post', // After Vite has dropped the assets of an SSR build.
      handler() {
        const { files, warnings } = project.headers();
        for (const [fileName, source] of files) this.emitFile({ type: 'asset', fileName, source });
        for (const warning of warnings) this.warn(warning);
      },
    },
    closeWatcher() {
      missingFiles.clear();
      trigger.remove();
    },
  };

  return {
    hooks: { rollup, rolldown: rollup as UnpluginOptions['rolldown'] },
    request: (_, id) => parseModuleId(id),
    watch(context, { dependencies, missing }, id) {
      for (const file of dependencies) context.addWatchFile(file);
      if (!(context as unknown as PluginContext).meta.watchMode) return;
      missingFiles.set(id, missing);
      context.addWatchFile(trigger.path());
    },
  };
}

/** A file of our own for the bundler to watch, since it cannot be relied on to watch one that does not exist. */
class RebuildTrigger {
  #path: string | undefined;

  path(): string {
    if (!this.#path) {
      this.#path = join(mkdtempSync(join(tmpdir(), 'clc-watch-')), 'trigger');
      process.once('exit', this.remove);
      this.fire();
    }
    return this.#path;
  }

  fire(): void {
    writeFileSync(this.path(), randomUUID());
  }

  readonly remove = (): void => {
    if (this.#path) rmSync(dirname(this.#path), { recursive: true, force: true });
    process.off('exit', this.remove);
    this.#path = undefined;
  };
}
