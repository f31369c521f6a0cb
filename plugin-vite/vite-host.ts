import type { Plugin, UserConfig } from 'vite';
import { type Host, loaderPlugin, typeWarnings } from '../src/plugin/factory.ts';
import { resolveKernelId, rollupHost } from '../src/plugin/rollup-host.ts';
import type { CompiledImport } from '../src/project/compile-import.ts';
import type { Project } from '../src/project/project.ts';
import { KERNEL_ID } from '../src/project/request.ts';
import { DevSession } from './dev-session.ts';
import { withGlobSpaces } from './glob-query.ts';
import { keepOutOfPrebundle } from './keep-out-of-prebundle.ts';

const resolveId: Plugin['resolveId'] = {
  filter: { id: KERNEL_ID },
  handler(source, importer, options) {
    return resolveKernelId.call(this as never, withGlobSpaces(source, importer), importer, options as never) as never;
  },
};

interface VitestHooks {
  configureVitest(context: {
    experimental_defineCacheKeyGenerator?(key: (module: { id: string }) => unknown): void;
  }): void;
}

export function viteHost(project: Project): Host {
  const builds = rollupHost(project);
  const { buildStart, generateBundle, closeWatcher } = builds.hooks.rollup as Plugin;
  let dev: DevSession | undefined;

  const loading: Omit<Host, 'hooks'> = {
    request(context, id) {
      const request = builds.request(context, id);
      if (request) dev?.checkAccess(context, request, id);
      return request;
    },
    watch: (context, compiled, id) => (dev ? dev.watch(compiled, id) : builds.watch(context, compiled, id)),
  };

  /** In watch mode, a worker that has not changed is not bundled again, but its headers are still to be emitted. */
  const importsByWorker = new Map<string, CompiledImport[]>();

  /** Each worker is bundled apart, without the plugins of the page. */
  function workerPlugin(): Plugin {
    const imports: CompiledImport[] = [];
    const watch: Host['watch'] = (context, compiled, id) => {
      imports.push(compiled);
      loading.watch(context, compiled, id);
    };
    return {
      ...(loaderPlugin(project, { ...loading, watch }) as Plugin),
      resolveId,
      buildStart: ({ input }) => void importsByWorker.set(JSON.stringify(input), imports),
    };
  }

  const vite: Partial<Plugin> & VitestHooks = {
    config: (): UserConfig => ({ worker: { plugins: () => [workerPlugin()] } }),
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
    // Vitest's disk cache goes by a module's own text, and would outlive a header. `false` keeps a module out of it.
    configureVitest: (context) =>
      context.experimental_defineCacheKeyGenerator?.(({ id }) => (KERNEL_ID.test(id) ? false : undefined)),
    hotUpdate({ modules }) {
      dev?.reloadIfNeverLoaded(this.environment, modules);
    },
    async buildEnd() {
      if (dev) return dev.close();
      for (const compiled of [...importsByWorker.values()].flat()) project.addToBuild(compiled);
      for (const warning of await typeWarnings(project.writeTypes())) this.warn(warning);
    },
    buildStart,
    resolveId,
    generateBundle,
    closeWatcher,
  };
  return { ...loading, hooks: { vite } };
}
