/**
 * A native clang names a file by the folder through which it found it, as the command line spelled that. We give our
 * clang absolute paths, so the names in `__FILE__` and in a depfile have to be put back.
 */

import { absolutePath, pathsInFlags } from '../driver/options/paths.ts';
import { toGuestPath } from '../frontend/clang/guest-path.ts';

/** Pairs of a prefix and what replaces it. */
type PrefixMap = [from: string, to: string][];

const PREFIX_MAP_FLAG = /^-f(?:macro|file)-prefix-map=([^=]*)=(.*)$/s;

/** As in clang, the longest prefix wins. */
function remap(path: string, map: PrefixMap): string {
  const [longest] = map.filter(([from]) => path.startsWith(from)).sort(([a], [b]) => b.length - a.length);
  return longest ? longest[1] + path.slice(longest[0].length) : path;
}

const withSlash = (folder: string): string => folder.replace(/[^/\\]$/, '$&/');

export class SpelledPaths {
  readonly #flags: string[];
  /** From each folder that is searched to its spelling. */
  readonly #folders: PrefixMap;

  constructor(files: string[], flags: string[]) {
    const spellings = [...files.map((file) => file.replace(/[^/\\]*$/, '')), ...pathsInFlags(flags)];
    this.#flags = flags;
    this.#folders = spellings.map((folder) => [withSlash(absolutePath(folder)), withSlash(folder)]);
  }

  spell(absolute: string): string {
    return remap(absolute, this.#folders);
  }

  /** The flags, with their prefix maps restated for absolute paths. */
  clangFlags(): string[] {
    const given = this.#flags.flatMap((flag): PrefixMap => {
      const [, from, to] = PREFIX_MAP_FLAG.exec(flag) ?? [];
      return from === undefined ? [] : [[from, to]];
    });
    return [
      ...this.#folders.map(([from, to]) => `-fmacro-prefix-map=${toGuestPath(from)}=${remap(to, given)}`),
      ...this.#flags.filter((flag) => !PREFIX_MAP_FLAG.test(flag)),
    ];
  }
}
