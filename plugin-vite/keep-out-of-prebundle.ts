import type { Plugin as EsbuildPlugin } from 'esbuild';
import type { Plugin as RolldownPlugin } from 'rolldown';
import type { DepOptimizationOptions } from 'vite';
import { PLUGIN_NAME } from '../src/plugin/factory.ts';
import { KERNEL_ID, parseRequest } from '../src/project/request.ts';

const name = `${PLUGIN_NAME}:prebundle`;

/**
 * Vite prebundles dependencies once, without the plugins of the page. Their kernel imports are left as imports,
 * so that the dev server compiles them like any other, with the options of the day.
 */
export function keepOutOfPrebundle(meta: { rolldownVersion?: string } | undefined): DepOptimizationOptions {
  if (meta?.rolldownVersion) return { rolldownOptions: { plugins: [forRolldown] } };
  return { esbuildOptions: { plugins: [forEsbuild] } };
}

const forRolldown: RolldownPlugin = {
  name,
  resolveId: {
    filter: { id: KERNEL_ID },
    async handler(source, importer) {
      const request = parseRequest(source);
      const resolved = request && (await this.resolve(request.file, importer, { skipSelf: true }));
      return resolved && { id: resolved.id + source.slice(request.file.length), external: 'absolute' };
    },
  },
};

/** Before version 8, Vite prebundles with esbuild. */
const forEsbuild: EsbuildPlugin = {
  name,
  setup(build) {
    build.onResolve({ filter: KERNEL_ID }, async ({ path: source, importer, resolveDir, kind, pluginData }) => {
      const request = parseRequest(source);
      if (!request || pluginData === name) return undefined;
      const { path } = await build.resolve(request.file, { importer, resolveDir, kind, pluginData: name });
      return path ? { path: path + source.slice(request.file.length), external: true } : undefined;
    });
  },
};
