/** A clang that runs as a process of its own. It reads the disk itself, so what it looked for is worked out around it. */

import { execFile, spawnSync } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { badInput } from '../../support/errors.ts';
import { LIMITS } from '../../support/limits.ts';
import type { Clang, ClangJob, ClangOutput } from './clang.ts';
import { commandLine, searchedFolders } from './command-line.ts';
import { findNativeClang } from './find-native-clang.ts';

const PRELUDE_NAME = 'unplugin-clc-prelude.h';
const NAMED_HEADER = /(?:#\s*(?:include|include_next|import|embed)|__has_include(?:_next)?\s*\()\s*["<]([^">\n]+)[">]/g;

/**
 * Follows every `#include` that names its file, whether or not it is reached, in every folder that could hold it.
 * Returns the files found.
 */
function followIncludes({ files, inputs, pathOptions }: ClangJob): Set<string> {
  const searched = searchedFolders(pathOptions);
  const reached = new Set([
    ...inputs,
    ...pathOptions.map(([, path]) => path).filter((path) => files.find(path)?.bytes),
  ]);
  for (const file of reached) {
    for (const [, name] of Buffer.from(files.read(file)).toString().matchAll(NAMED_HEADER)) {
      const candidates = [dirname(file), ...searched].map((folder) => resolve(folder, name));
      for (const candidate of candidates) if (files.find(candidate)?.bytes) reached.add(candidate);
    }
  }
  return reached;
}

/** Records the headers whose names came from macros, and the places where they might have been. */
function recordComputedIncludes(job: ClangJob, known: Set<string>, opened: string[], log: string): void {
  const folders = [
    ...new Set([...[...known, ...opened].map((file) => dirname(file)), ...searchedFolders(job.pathOptions)]),
  ];
  const names = [
    ...opened.filter((file) => !known.has(file)).flatMap((file) => folders.map((folder) => relative(folder, file))),
    ...Array.from(log.matchAll(/error: '(.+)' file not found/g), ([, name]) => name),
  ];
  for (const name of new Set(names)) for (const folder of folders) job.files.find(resolve(folder, name));
}

function execute(executable: string, args: string[]): Promise<ClangOutput> {
  const options = { encoding: 'buffer', maxBuffer: 1 << 29, timeout: 1000 * LIMITS.compileSeconds.max } as const;
  return new Promise((settle) => {
    execFile(executable, args, options, (error, stdout, stderr) => {
      const log = stderr.toString() || (error ? `${executable}: ${error.signal ?? error.code}` : '');
      settle({ succeeded: !error, text: stdout.toString('latin1'), log });
    });
  });
}

async function runIn(folder: string, executable: string, job: ClangJob): Promise<ClangOutput> {
  const [preludePath, headerList] = [join(folder, PRELUDE_NAME), join(folder, 'headers')];
  await writeFile(preludePath, job.prelude);
  await writeFile(headerList, '');
  const args = [
    ...commandLine(job, preludePath, (path) => path),
    '-header-include-file',
    headerList,
    '-sys-header-deps',
  ];

  const known = followIncludes(job);
  for (const [index, file] of [...known].entries()) {
    if (!job.files.find(file)?.isTranscoded) continue;
    const copy = join(folder, `${index}.h`);
    await writeFile(copy, job.files.read(file));
    args.push('-remap-file', `${file};${copy}`);
  }

  const output = await execute(executable, args);
  const opened = (await readFile(headerList, 'utf8'))
    .split(/\r?\n/)
    .filter((line) => line && basename(line) !== PRELUDE_NAME);
  recordComputedIncludes(
    job,
    known,
    opened.map((line) => resolve(line.replace(/\\([\\"])/g, '$1'))),
    output.log,
  );
  return output;
}

/** Older ones lack options that we pass, or types that tell an image from a pointer. */
const OLDEST_VERSION = 19;
const versions = new Map<string, number>();

function majorVersion(executable: string): number {
  if (!versions.has(executable)) {
    const { stdout } = spawnSync(executable, ['--version'], { encoding: 'utf8', timeout: 60_000 });
    const version = /clang version (\d+)/.exec(stdout ?? '')?.[1];
    if (!version) throw badInput(`${executable} is not a clang: it does not answer --version as one`);
    versions.set(executable, Number(version));
  }
  return versions.get(executable)!;
}

/** `name` is the `clang` option. */
export function nativeClang(name: string): Clang {
  const executable = findNativeClang(name);
  const version = majorVersion(executable);
  if (version < OLDEST_VERSION)
    throw badInput(`${executable} is clang ${version}; the clang option needs ${OLDEST_VERSION} or later`);
  return {
    canDisablePasses: version >= 22,
    isBounded: false,
    async run(job) {
      const folder = await mkdtemp(join(tmpdir(), 'unplugin-clc-'));
      try {
        return await runIn(folder, executable, job);
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
    hostPath: (path) => (path.startsWith('<') || basename(path) === PRELUDE_NAME ? '' : resolve(path)),
  };
}
