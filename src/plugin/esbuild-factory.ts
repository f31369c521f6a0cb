import { dirname, resolve } from 'node:path';
import type { BuildResult, OutputFile, PartialMessage, PluginBuild } from 'esbuild';
import type { UnpluginOptions } from 'unplugin';
import type { Options } from '../project/options.ts';
import { Project } from '../project/project.ts';
import { parseRequest } from '../project/request.ts';
import type { Diagnostic } from '../support/errors.ts';
import { writeFileIfChanged } from '../support/write-file.ts';
import { sourceLines } from './bundler-message.ts';
import { finishTypes, PLUGIN_NAME } from './factory.ts';

export function esbuildFactory(options?: Options): UnpluginOptions {
  // One plugin object may serve several builds at once.
  function setup(build: PluginBuild): void {
    const project = new Project(options);
    const { absWorkingDir: root = process.cwd(), outdir, outfile } = build.initialOptions;
    const output = outdir ?? (outfile && dirname(outfile));
    project.attach({ root, hasOutput: output !== undefined });
    build.onStart(() => project.startBuild());

    // esbuild resolves no specifier that has a `*`, even in its query.
    build.onResolve({ filter: /\.(cl|spv|CL|SPV)\?.*\*/ }, async ({ path, importer, resolveDir, kind }) => {
      const request = parseRequest(path);
      if (!request) return undefined;
      return { ...(await build.resolve(request.file, { importer, resolveDir, kind })), suffix: `?${request.query}` };
    });

    // Unplugin's `load` cannot give esbuild the line of source that it shows under a message.
    build.onLoad({ filter: /\.(cl|spv|CL|SPV)$/, namespace: 'file' }, async ({ path, suffix }) => {
      const request = parseRequest(path + suffix);
      if (!request) return undefined;
      const { code, errors, warnings, dependencies, missing } = await project.load(request);
      return {
        contents: code,
        errors: errors.map(toMessage),
        warnings: warnings.map(toMessage),
        watchFiles: [...dependencies, ...missing],
        // What is missing may be a file or a folder. For a watched folder, esbuild compares only the names in it.
        watchDirs: missing.map((absent) => dirname(absent)),
      };
    });

    build.onEnd(async (result) => {
      const { files, warnings } = project.headers();
      if (result.errors.length === 0)
        for (const [name, text] of files) emit(result, resolve(root, output!, name), text);
      return { warnings: [...warnings, ...(await finishTypes(project))].map((text) => ({ text })) };
    });
  }
  return { name: PLUGIN_NAME, esbuild: { setup } };
}

function toMessage({ file, line, column, message }: Diagnostic): PartialMessage {
  const lineText = line > 0 ? sourceLines(file)[line - 1] : undefined;
  return { text: message, location: { file, line, column: Math.max(0, column - 1), lineText } };
}

function emit({ outputFiles }: BuildResult, path: string, text: string): void {
  if (outputFiles) outputFiles.push({ path, text, contents: Buffer.from(text), hash: '' } satisfies OutputFile);
  else writeFileIfChanged(path, text);
}
