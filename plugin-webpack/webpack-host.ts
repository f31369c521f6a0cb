/** Webpack, and Rspack, which has the same interface. */

import type { Compiler, LoaderContext, RuleSetRule } from 'webpack';
import { plainMessage } from '../src/plugin/bundler-message.ts';
import { finishTypes, type Host, type LoadContext, PLUGIN_NAME } from '../src/plugin/factory.ts';
import { InputWatcher } from '../src/plugin/input-watcher.ts';
import type { Project } from '../src/project/project.ts';
import { BUNDLER_QUERY, parseRequest } from '../src/project/request.ts';

export function webpackHost(project: Project): Host {
  const compilers: Compiler[] = [];
  const inputs = new InputWatcher(() => {
    for (const { watching } of compilers) watching?.invalidate();
  });

  function apply(compiler: Compiler): void {
    const { Compilation, WebpackError, sources } = compiler.webpack;
    project.attach({ root: compiler.context, hasOutput: true });
    leaveAssetsAlone(compiler);
    compilers.push(compiler);
    compiler.hooks.watchRun.tap(PLUGIN_NAME, () => inputs.clear()); // Every build loads every kernel.
    compiler.hooks.watchClose.tap(PLUGIN_NAME, () => inputs.clear());
    compiler.hooks.thisCompilation.tap(PLUGIN_NAME, (compilation) => {
      // Late, so that minifiers and the like never see the headers.
      const stage = Compilation.PROCESS_ASSETS_STAGE_SUMMARIZE;
      compilation.hooks.processAssets.tapPromise({ name: PLUGIN_NAME, stage }, async () => {
        const { files, warnings } = project.headers();
        for (const [name, text] of files) compilation.emitAsset(name, new sources.RawSource(text));
        for (const text of [...warnings, ...(await finishTypes(project))]) {
          compilation.warnings.push(new WebpackError(`${PLUGIN_NAME}: ${text}`));
        }
      });
    });
  }

  return {
    hooks: { webpack: apply, rspack: (compiler) => apply(compiler as unknown as Compiler) },

    // Unplugin's id is normalised as a path, which spoils a query such as `link=../../math.cl`.
    request(context) {
      const { resourcePath, resourceQuery } = loaderOf(context);
      return parseRequest(resourcePath + resourceQuery);
    },

    watch(context, compiled, id) {
      const { dependencies, missing } = compiled;
      const loader = loaderOf(context);
      // Webpack's caches know nothing of our options or headers. Ours makes loading again cheap.
      loader.cacheable(false);
      for (const file of dependencies) loader.addDependency(file);
      for (const file of missing) loader.addMissingDependency(file);
      if (compilers.some(({ watchMode }) => watchMode)) inputs.set(id, compiled);
    },

    report(context, { warnings, errors }) {
      for (const warning of warnings) loaderOf(context).emitWarning(withoutStack(plainMessage([warning], 'warning')));
      if (errors.length > 0) throw withoutStack(plainMessage(errors, 'error'));
    },
  };
}

/** Unplugin has just put its rule first. That goes by the path alone, and its loader would decode an asset as text. */
function leaveAssetsAlone({ options }: Compiler): void {
  const conditions: RuleSetRule = { resourceQuery: { not: [BUNDLER_QUERY] }, dependency: { not: ['url'] } };
  Object.assign(options.module.rules[0]!, conditions);
}

function loaderOf(context: LoadContext): LoaderContext<unknown> {
  return (context.getNativeBuildContext!() as { loaderContext: LoaderContext<unknown> }).loaderContext;
}

function withoutStack(message: string): Error {
  return Object.assign(new Error(message), { stack: '', hideStack: true });
}
