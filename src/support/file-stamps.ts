/**
 * Changes to files, found by asking again. That treats alike an editor's rename, a link that leads elsewhere now, a
 * network mount, a folder that watchers ignore, and a file whose folder does not exist yet.
 */

import { type Stats, statSync } from 'node:fs';

export const POLL_MS = 100;

/** Follows links. Nothing, if the path leads nowhere for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs whenever reading `path` may give something else. Of a folder, a compile learns only that it is there. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  if (!stats) return '';
  return stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}
