/** What a job may depend on, found without compiling it: task runners need to know before they decide to run it. */

import { readFileSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { toBuildOptions } from '../config/settings.ts';
import { Build } from '../driver/build.ts';
import { digestOfData, digestOfFile } from '../driver/cache/digest.ts';
import { compilerIdentity } from '../driver/cache/installation.ts';
import { isSpirvFile } from '../driver/is-spirv-file.ts';
import type { SourceOptions } from '../driver/options/options.ts';
import { absolutePath, mapFlagPaths, pathsInFlags, portablePath } from '../driver/options/paths.ts';
import { clangIdentity } from '../frontend/clang/clang-identity.ts';
import { decodeText } from '../support/decode-text.ts';
import { CompileError } from '../support/errors.ts';
import type { Job } from './plan-jobs.ts';

/** Where the source names a file. A macro in place of the name matches with neither group set. */
const INCLUDE =
  /(?:(?:#|%:|\?\?=)(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:include(?:_next)?|import|embed)\b|__has_(?:include(?:_next)?|embed)\s*\()\s*(?:"([^"\n]*)"|<([^>\n]*)>)?/g;

/** Every path that an `#include` could mean, under whatever condition; `undefined` if a macro names one. */
function scanIncludes({ files, link = [], flags = [] }: SourceOptions): string[] | undefined {
  const flagPaths = pathsInFlags(flags); // Folders to search, and files that `-include` forces.
  const paths = new Set([...files, ...link, ...flagPaths.filter((path) => digestOfFile(path) !== null)]);
  for (const file of paths) {
    if (isSpirvFile(file) || digestOfFile(file) === null) continue;
    const text = decodeText(readFileSync(file)).replace(/\\\r?\n/g, '');
    for (const [, quoted, angled] of text.matchAll(INCLUDE)) {
      const name = quoted ?? angled;
      if (name === undefined) return undefined;
      for (const folder of [dirname(file), dirname(realpathSync(file)), ...flagPaths])
        paths.add(absolutePath(name, folder));
    }
  }
  return [...paths];
}

async function askClang(options: SourceOptions): Promise<string[]> {
  const build = new Build(options);
  await build.program({ createLibrary: true }).catch((error) => {
    if (!(error instanceof CompileError)) throw error;
  });
  const { dependencies, missing } = build.report();
  return [...dependencies, ...missing];
}

/** Absolute and sorted. Some of the files may not exist: creating one would change the outputs. */
export async function jobInputs(jobs: Job[]): Promise<string[]> {
  const sources = jobs.map(({ files, settings }) => toBuildOptions(files, settings));
  const paths = await Promise.all(sources.map((source) => scanIncludes(source) ?? askClang(source)));
  return [...new Set(paths.flat())].sort();
}

/** Changes whenever the jobs' outputs may, and is the same for a copy of the project that has `folder` elsewhere. */
export async function jobsDigest(jobs: Job[], folder: string): Promise<string> {
  const portable = (path: string): string => portablePath(folder, path);
  const inputs = (await jobInputs(jobs)).map((path) => `${portable(path)} ${digestOfFile(path)}`).sort();
  const recipes = jobs.map(({ stem, files, outputs, settings }) => {
    const { includeDirs = [], link = [], flags = [], clang, cache, timeout, ...plain } = settings;
    const paths = [files, includeDirs, link].map((list) => list.map(portable));
    return [stem, outputs, plain, paths, mapFlagPaths(flags, portable), clangIdentity(clang)];
  });
  return digestOfData([compilerIdentity(), recipes, inputs]);
}
