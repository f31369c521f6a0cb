/** Finds headers where clang does. */

import { dirname, isAbsolute, sep } from 'node:path';
import type { ClangJob } from '../clang/clang.ts';
import type { SourceFiles } from '../clang/source-files.ts';

export interface Header {
  readonly path: string;
  /** The same under every name of the file. */
  readonly identity: number;
  /** The folders in which its `#include_next` looks. */
  readonly laterFolders: string[];
}

export function pathsGiven(pathOptions: ClangJob['pathOptions'], wanted: string): string[] {
  return pathOptions.filter(([option]) => option === wanted).map(([, path]) => path);
}

export class HeaderSearch {
  readonly #files: SourceFiles;
  readonly #angled: string[];
  readonly #quoted: string[];

  constructor({ files, pathOptions }: Pick<ClangJob, 'files' | 'pathOptions'>) {
    this.#files = files;
    this.#angled = [...new Set(['-I', '-isystem', '-idirafter'].flatMap((option) => pathsGiven(pathOptions, option)))];
    this.#quoted = [...pathsGiven(pathOptions, '-iquote'), ...this.#angled];
  }

  at(path: string, laterFolders: string[] = this.#quoted): Header | undefined {
    const file = this.#files.find(path);
    return file?.bytes ? { path, identity: file.identity, laterFolders } : undefined;
  }

  /** `spelling` is `"name"` or `<name>`. */
  find(spelling: string, includer: Header, isNext: boolean): Header | undefined {
    const name = spelling.slice(1, -1).replaceAll('\\', '/');
    if (isAbsolute(name)) return this.at(name);
    const usual = spelling[0] === '<' ? this.#angled : [dirname(includer.path), ...this.#quoted];
    const folders = isNext ? includer.laterFolders : usual;
    for (const [i, folder] of folders.entries()) {
      // Not `join`: after a linked folder, ".." leads elsewhere than it seems to.
      const header = this.at(folder + sep + name, folders.slice(i + 1));
      if (header) return header;
    }
    return undefined;
  }
}
