import type { Plugin, UserConfig } from 'vite';
import { finishTypes, type Host, loaderPlugin } from '../src/plugin/factory.ts';
import { parseModuleId } from '../src/plugin/module-id.ts';
import type { Project } from '../src/plugin/project.ts';
import { rollupHost } from '../src/plugin/rollup-host.ts';
import { DevSession } from './dev-session.ts';
import { keepOutOfPrebundle } from './keep-out-of-prebundle.ts';

export function viteHost(project: Project): Host {
  const builds = rollupHost(project);
  const { buildStart, resolveId, generateBundle, closeWatcher } = builds.hooks.rollup as Plugin;
  let dev: DevSession | undefined;

  const loading: Omit<Host, 'hooks'> = {
    request(context, id) {
      const request = parseModuleId(id);
      if (request) dev?.checkAccess(context, request, id);
      return request;
    },
    watch: (context, compiled, id) => (dev ?? builds).watch(context, compiled, id),
  };

  const vite: Partial<Plugin> = {
    config(): UserConfig {
      return {
        // Workers are bundled apart, without the plugins of the page.
        worker: { plugins: () => [{ ...loaderPlugin(project, loading), resolveId } as Plugin] },
      };
    },
    configEnvironment() {
      return { optimizeDeps: keepOutOfPrebundle(this?.meta) };
    },
    async configResolved({ root, command }) {
      await dev?.close(); // A plugin given inline outlives a restart of the server.
      dev = undefined;
      project.attach({ root, hasOutput: command === 'build' });
    },
    configureServer(server) {
      dev = new DevSession(project, server);
    },
    hotUpdate({ modules }) {
      dev?.reloadIfNeverLoaded(this.environment, modules);
    },
    async buildEnd() {
      if (dev) await dev.close();
      else for (const warning of await finishTypes(project)) this.warn(warning);
    },
    buildStart,
    resolveId,
    generateBundle,
    closeWatcher,
  };
  return { ...loading, hooks: { vite } };
}
