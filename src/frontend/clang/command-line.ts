import { dirname, relative } from 'node:path';
import type { ClangJob } from './clang.ts';

export function searchedFolders(pathOptions: ClangJob['pathOptions']): string[] {
  return pathOptions.filter(([option]) => option !== '-include' && option !== '-imacros').map(([, path]) => path);
}

/**
 * The arguments for a job, given how this clang names the host's files. The last input is the main file and the
 * others are included before it, so that each keeps its own name, lines and folder.
 */
export function commandLine(job: ClangJob, preludePath: string, clangPath: (path: string) => string): string[] {
  const root = dirname(job.inputs[0]);
  const searched = searchedFolders(job.pathOptions);
  // `__FILE__` is relative to the first input, so that the output is the same in any folder. The longest prefix wins.
  const prefixMaps = [...new Set([...job.inputs.map((input) => dirname(input)), ...searched])].map((folder) => {
    const name = relative(root, folder).replaceAll('\\', '/');
    return `-fmacro-prefix-map=${clangPath(folder)}/=${name && `${name}/`}`;
  });
  return [
    '-cc1',
    ...job.options,
    ...prefixMaps,
    ...['-include', preludePath],
    ...job.pathOptions.flatMap(([option, path]) => [option, clangPath(path)]),
    ...job.inputs.slice(0, -1).flatMap((input) => ['-include', clangPath(input)]),
    ...['-o', '-', '-x', 'cl', clangPath(job.inputs.at(-1)!)],
  ];
}
