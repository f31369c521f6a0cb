import { type Stats, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BuildInputs } from '../driver/build-error.ts';

const POLL_MS = 100;
/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_TICK_MS = 20;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const stamp = (stats: Stats | undefined): string => (stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '');

/**
 * Resolves once an input has changed since `startMs`, when the build that read it began. It polls, which treats alike
 * an editor's rename, a changed symlink, a network mount and a file whose folder does not exist yet.
 */
export async function waitForChange({ dependencies, missing }: BuildInputs, startMs: number): Promise<void> {
  const paths = [...dependencies, ...missing];
  const before = paths.map(statOf);
  const now = Date.now();
  const changedDuringBuild = before.some((stats, i) =>
    stats ? stats.ctimeMs > startMs - CLOCK_TICK_MS && stats.ctimeMs <= now + CLOCK_TICK_MS : i < dependencies.length,
  );
  do await sleep(POLL_MS);
  while (!changedDuringBuild && paths.every((path, i) => stamp(statOf(path)) === stamp(before[i])));
}
