import { setTimeout as sleep } from 'node:timers/promises';
import type { BuildInputs } from '../driver/build-error.ts';
import { POLL_MS, stampOf, statOf } from '../support/file-stamps.ts';

/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_TICK_MS = 20;

/** Resolves once an input has changed since `startMs`, when the build that read it began. */
export async function waitForChange({ dependencies, missing }: BuildInputs, startMs: number): Promise<void> {
  const paths = [...dependencies, ...missing];
  const before = paths.map(stampOf);
  const now = Date.now();
  const changedDuringBuild = paths
    .map(statOf)
    .some((stats, i) =>
      stats ? stats.ctimeMs > startMs - CLOCK_TICK_MS && stats.ctimeMs <= now + CLOCK_TICK_MS : i < dependencies.length,
    );
  do await sleep(POLL_MS);
  while (!changedDuringBuild && paths.every((path, i) => stampOf(path) === before[i]));
}
