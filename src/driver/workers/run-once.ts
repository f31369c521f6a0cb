/**
 * Runs a step unless its outcome is already known: from the disk cache, or from an identical step that is running.
 *
 * Which headers a source reads is known only after compiling it. So the cache has two entries for such a step: under
 * the request's key, the paths that it looked at; and under that key and those files' digests, its outcome.
 */

import { resolve } from 'node:path';
import { currentDigest, digestOfData, type FileDigests } from '../cache/digest.ts';
import type { DiskCache } from '../cache/disk-cache.ts';
import { compilerIdentity } from '../cache/installation.ts';
import type { Outcome, StepCall, StepName } from '../steps/run-step.ts';
import { withProgress } from './progress.ts';
import { schedule } from './worker-pool.ts';

export interface RunOptions {
  cache: DiskCache | undefined;
  timeoutSeconds: number;
  label: string;
  /** For a step that reads files: whatever is known to decide its outcome, beyond the request. */
  environment?: unknown;
}

const running = new Map<string, Promise<Outcome<StepName>>>();

function currentDigests(folder: string, paths: string[]): FileDigests {
  return Object.fromEntries(paths.map((path) => [path, currentDigest(resolve(folder, path))]));
}

function cacheKey({ step, request }: StepCall<StepName>, { environment }: RunOptions, inputs?: FileDigests): string {
  return digestOfData([compilerIdentity(), step, request, environment, inputs]);
}

function lookUp<Name extends StepName>(call: StepCall<Name>, options: RunOptions): Outcome<Name> | undefined {
  const entry = options.cache?.get<Outcome<Name> | string[]>(cacheKey(call, options));
  if (!Array.isArray(entry)) return entry;
  return options.cache?.get(cacheKey(call, options, currentDigests(call.folder, entry)));
}

function store<Name extends StepName>(call: StepCall<Name>, options: RunOptions, outcome: Outcome<Name>): void {
  if (!options.cache || !('value' in outcome)) return;
  const paths = Object.keys(outcome.inputs);
  if (paths.length > 0) options.cache.set(cacheKey(call, options, outcome.inputs), outcome);
  options.cache.set(cacheKey(call, options), paths.length > 0 ? paths : outcome);
}

function isCurrent(folder: string, inputs: FileDigests): boolean {
  return Object.entries(inputs).every(([path, seen]) => currentDigest(resolve(folder, path)) === seen);
}

async function run<Name extends StepName>(call: StepCall<Name>, options: RunOptions): Promise<Outcome<Name>> {
  const outcome = await withProgress(options.label, () => schedule(call, options.timeoutSeconds));
  store(call, options, outcome);
  return outcome;
}

/** The outcome belongs to the caller: it shares no data with anyone else's. */
export async function runOnce<Name extends StepName>(
  call: StepCall<Name>,
  options: RunOptions,
): Promise<Outcome<Name>> {
  const cached = lookUp(call, options);
  if (cached) return cached;

  const key = digestOfData([call, options.environment, options.cache?.folder, options.timeoutSeconds]);
  const earlier = running.get(key) as Promise<Outcome<Name>> | undefined;
  if (earlier) {
    // That step began before this request, and may have read a header that has been saved since.
    const outcome = await earlier;
    return isCurrent(call.folder, outcome.inputs) ? structuredClone(outcome) : runOnce(call, options);
  }
  const own = run(call, options).finally(() => running.delete(key));
  running.set(key, own);
  return structuredClone(await own);
}
