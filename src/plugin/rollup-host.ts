/** Rollup and Rolldown. Vite's builds use the same hooks. */

import type { Plugin, PluginContext, ResolveIdHook, ResolveIdResult } from 'rollup';
import type { UnpluginOptions } from 'unplugin';
import type { Project } from '../project/project.ts';
import { KERNEL_ID, parseRequest } from '../project/request.ts';
import { finishTypes, type Host } from './factory.ts';
import { InputWatcher } from './input-watcher.ts';
import { parseModuleId, toModuleId } from './module-id.ts';
import { RebuildTrigger } from './rebuild-trigger.ts';

/** Resolves the path apart from its query, which resolvers would take for part of the path. */
export async function resolveKernelId(
  this: PluginContext,
  ...[source, importer, options]: Parameters<ResolveIdHook>
): Promise<ResolveIdResult> {
  const request = parseRequest(source);
  if (!request?.query) return null;
  const resolved = await this.resolve(request.file, importer, { ...options, skipSelf: true });
  if (!resolved) return null;
  const file = resolved.id.replace(/\?.*/s, '');
  return { ...resolved, id: resolved.external ? `${file}?${request.query}` : toModuleId({ ...request, file }) };
}

export interface RollupHost extends Host {
  hooks: { rollup: Partial<Plugin>; rolldown: UnpluginOptions['rolldown'] };
}

export function rollupHost(project: Project): RollupHost {
  const trigger = new RebuildTrigger();
  const inputs = new InputWatcher(() => trigger.fire());

  const rollup: Partial<Plugin> = {
    options({ cwd }: { cwd?: string; input?: unknown }) {
      if (cwd) project.attach({ root: cwd, hasOutput: true }); // Only Rolldown has this option.
    },
    buildStart() {
      trigger.rest();
      project.startBuild();
    },
    resolveId: { filter: { id: KERNEL_ID }, handler: resolveKernelId },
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
      inputs.clear();
      trigger.remove();
    },
  };

  return {
    hooks: { rollup, rolldown: rollup as UnpluginOptions['rolldown'] },
    request(_, id) {
      inputs.delete(id); // Its changes so far are about to be compiled.
      return parseModuleId(id);
    },
    watch(context, compiled, id) {
      for (const file of compiled.dependencies) context.addWatchFile(file);
      if (!(context as unknown as PluginContext).meta.watchMode) return;
      inputs.set(id, compiled);
      context.addWatchFile(trigger.path());
    },
  };
}
