/** Each real bundler behind one interface. It bundles a project's `main.js` to `out/main.js`, as an ES module. */

import { createRequire } from 'node:module';
import { rspack } from '@rspack/core';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';
import * as rollup from 'rollup';
import esbuildPlugin from 'unplugin-clc/esbuild';
import rolldownPlugin from 'unplugin-clc/rolldown';
import rollupPlugin from 'unplugin-clc/rollup';
import rspackPlugin from 'unplugin-clc/rspack';
import vitePlugin from 'unplugin-clc/vite';
import webpackPlugin from 'unplugin-clc/webpack';
import * as vite from 'vite';
import webpack from 'webpack';
import { CACHE } from './fixture.ts';

const withCache = (options) => ({ cache: CACHE, progress: false, ...options });
const describeError = (error) =>
  [error, ...(error.errors ?? [])].map((each) => `${each.message}\n${each.frame}`).join('\n');

function followRollupWatcher(watcher, onBuild) {
  watcher.on('event', (event) => {
    if (event.code === 'BUNDLE_END') onBuild({});
    if (event.code === 'ERROR') onBuild({ error: describeError(event.error) });
  });
  return () => watcher.close();
}

async function outcomeOf(build) {
  const warnings = [];
  try {
    // Rolldown also warns of a slow build.
    await build(({ code, message }) => code === 'PLUGIN_TIMINGS' || warnings.push(message));
    return { warnings };
  } catch (error) {
    return { warnings, error: describeError(error) };
  }
}

/** Rollup leaves packages to a plugin. */
const packageResolver = {
  name: 'packages',
  resolveId: (source, importer) => (/^\w/.test(source) && importer ? createRequire(importer).resolve(source) : null),
};

function rollupLike(bundle, watch, plugin, ...otherPlugins) {
  const config = (project, options) => ({
    input: project.path('main.js'),
    plugins: [plugin(withCache({ root: project.root, ...options })), ...otherPlugins],
  });
  return {
    build: (project, options) =>
      outcomeOf(async (onwarn) => {
        const build = await bundle({ ...config(project, options), onwarn });
        await build.write({ dir: project.path('out') });
        await build.close();
      }),
    watch: (project, options, onBuild) =>
      followRollupWatcher(watch({ ...config(project, options), output: { dir: project.path('out') } }), onBuild),
  };
}

export function viteConfig(project, options, more = {}) {
  const lib = { entry: 'main.js', formats: ['es'], fileName: 'main' };
  const base = { root: project.root, configFile: false, logLevel: 'silent', build: { outDir: 'out', lib } };
  return vite.mergeConfig({ ...base, plugins: [vitePlugin(withCache(options))] }, more);
}

function webpackLike(createCompiler, plugin) {
  const compilerFor = (project, options, more) =>
    createCompiler({
      context: project.root,
      mode: 'production',
      entry: './main.js',
      experiments: { outputModule: true },
      output: { path: project.path('out'), filename: 'main.js', module: true, library: { type: 'module' } },
      optimization: { minimize: false },
      plugins: [plugin(withCache(options))],
      ...more,
    });
  const outcome = (failure, stats) => {
    if (failure) return { error: failure.stack };
    const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
    return { warnings: warnings.map(({ message }) => message), error: errors[0]?.message };
  };
  return {
    build(project, options, more) {
      const compiler = compilerFor(project, options, more);
      return new Promise((resolve) => compiler.run((...result) => compiler.close(() => resolve(outcome(...result)))));
    },
    watch(project, options, onBuild) {
      const compiler = compilerFor(project, options, { mode: 'development', devtool: false });
      const watching = compiler.watch({}, (...result) => onBuild(outcome(...result)));
      return () => new Promise((resolve) => watching.close(resolve));
    },
  };
}

const esbuildConfig = (project, options) => ({
  absWorkingDir: project.root,
  entryPoints: ['main.js'],
  outdir: 'out',
  bundle: true,
  format: 'esm',
  logLevel: 'silent',
  plugins: [esbuildPlugin(withCache(options))],
});

function esbuildOutcome({ errors, warnings }) {
  const format = (messages, kind) => esbuild.formatMessagesSync(messages, { kind });
  return { warnings: format(warnings, 'warning'), error: format(errors, 'error')[0] };
}

export const BUNDLERS = {
  vite: {
    build: (project, options, more = {}) =>
      outcomeOf((onwarn) =>
        vite.build(viteConfig(project, options, vite.mergeConfig(more, { build: { rolldownOptions: { onwarn } } }))),
      ),
    watch: async (project, options, onBuild) =>
      followRollupWatcher(await vite.build(viteConfig(project, options, { build: { watch: {} } })), onBuild),
  },
  rollup: rollupLike(rollup.rollup, rollup.watch, rollupPlugin, packageResolver),
  rolldown: rollupLike(rolldown.rolldown, rolldown.watch, rolldownPlugin),
  webpack: webpackLike(webpack, webpackPlugin),
  rspack: webpackLike(rspack, rspackPlugin),
  esbuild: {
    build: (project, options) => esbuild.build(esbuildConfig(project, options)).then(esbuildOutcome, esbuildOutcome),
    async watch(project, options, onBuild) {
      const config = esbuildConfig(project, options);
      config.plugins.push({ name: 'test', setup: (build) => build.onEnd((result) => onBuild(esbuildOutcome(result))) });
      const context = await esbuild.context(config);
      await context.watch();
      return () => context.dispose();
    },
  },
};
