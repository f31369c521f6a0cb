/**
 * Runs steps in worker threads, which keep clang warm between steps. It is not a pool library's, because a timeout
 * must count only the time that a step runs, and a thread that exits without an error must fail its step.
 */

import { availableParallelism, totalmem } from 'node:os';
import { RUNS_FROM_SOURCE } from '../cache/installation.ts';
import type { Outcome, StepCall, StepName } from '../steps/run-step.ts';
import { StepWorker } from './step-worker.ts';

const MOST_WORKERS = 8;
const BYTES_PER_WORKER = 2 ** 30;
/** All but one worker end after this long without work. */
const IDLE_MS = 30_000;

/** 0 means that steps run on the calling thread, as they must from source: a worker cannot load TypeScript. */
function workerCount(): number {
  if (RUNS_FROM_SOURCE) return 0;
  if (/^\d+$/.test(process.env.CLC_WORKERS ?? '')) return Number(process.env.CLC_WORKERS);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), MOST_WORKERS, Math.floor(memory / BYTES_PER_WORKER)));
}

const WORKERS = workerCount();
/** A stack, so that a lone compile always gets the warmest worker. */
let idle: StepWorker[] = [];
let idleTimer: NodeJS.Timeout | undefined;
const waiting: (() => void)[] = [];
let running = 0;

async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  if (running < Math.max(WORKERS, 1)) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

function stopSpareWorkers(): void {
  for (const worker of idle.splice(0, idle.length - 1)) worker.stop();
}

async function runInWorker<Name extends StepName>(call: StepCall<Name>, seconds: number): Promise<Outcome<Name>> {
  idle = idle.filter(({ alive }) => alive);
  const worker = idle.pop() ?? new StepWorker();
  const outcome = await worker.run(call, seconds);
  if (worker.alive) idle.push(worker);
  clearTimeout(idleTimer);
  idleTimer = setTimeout(stopSpareWorkers, IDLE_MS).unref();
  return outcome;
}

export function schedule<Name extends StepName>(call: StepCall<Name>, timeoutSeconds: number): Promise<Outcome<Name>> {
  return inTurn(async () =>
    WORKERS > 0 ? runInWorker(call, timeoutSeconds) : (await import('../steps/run-step.ts')).runStep(call),
  );
}
