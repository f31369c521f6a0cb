/**
 * Runs steps in worker threads, which keep clang warm between steps. It is not a pool library's, because a timeout
 * must count only the time that a step runs, and a thread that exits without an error must fail its step.
 */

import { availableParallelism, totalmem } from 'node:os';
import { clangModule } from '../../frontend/clang/clang-module.ts';
import { RUNS_FROM_SOURCE } from '../cache/installation.ts';
import type { Outcome, StepCall, StepName, StepRequest } from '../steps/run-step.ts';
import { StepWorker } from './step-worker.ts';

const MOST_WORKERS = 8;
const BYTES_PER_WORKER = 2 ** 30;
/** All but one worker end after this long without work. */
const IDLE_MS = 30_000;
/** About what a new thread loses to loading and warming up, so a step waits this long for a warm one to be free. */
const PATIENCE_MS = 500;

/** 0 means that steps run on the calling thread, as they must from source: a worker cannot load TypeScript. */
function workerCount(): number {
  if (RUNS_FROM_SOURCE) return 0;
  if (/^\d+$/.test(process.env.CLC_WORKERS ?? '')) return Number(process.env.CLC_WORKERS);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), MOST_WORKERS, Math.floor(memory / BYTES_PER_WORKER)));
}

interface Waiter {
  readonly step: StepName;
  readonly start: (worker: StepWorker) => void;
  isPatient: boolean;
}

const WORKERS = workerCount();
const busy = new Set<StepWorker>();
const waiting: Waiter[] = [];
let idle: StepWorker[] = [];
let idleTimer: NodeJS.Timeout | undefined;
let lastOnThisThread: Promise<unknown> = Promise.resolve();

function takeWarmest(step: StepName): StepWorker | undefined {
  return idle.sort((a, b) => a.runsOf(step) - b.runsOf(step)).pop();
}

function stopSpareWorkers(): void {
  const kept = takeWarmest('load');
  for (const worker of idle) worker.stop();
  idle = kept ? [kept] : [];
}

function startWaiters(): void {
  idle = idle.filter(({ alive }) => alive);
  while (waiting.length > 0 && busy.size < WORKERS) {
    const [{ step, isPatient, start }] = waiting;
    if (idle.length === 0 && isPatient && [...busy].some((worker) => worker.runsOf(step) > 0)) return;
    const worker = takeWarmest(step) ?? new StepWorker();
    waiting.shift();
    busy.add(worker);
    start(worker);
  }
}

function workerFor(step: StepName): Promise<StepWorker> {
  return new Promise((start) => {
    const waiter = { step, start, isPatient: true };
    waiting.push(waiter);
    setTimeout(() => {
      waiter.isPatient = false;
      startWaiters();
    }, PATIENCE_MS).unref();
    startWaiters();
  });
}

async function runInWorker<Name extends StepName>(call: StepCall<Name>, seconds: number): Promise<Outcome<Name>> {
  const worker = await workerFor(call.step);
  try {
    return await worker.run(call, seconds);
  } finally {
    busy.delete(worker);
    idle.push(worker);
    startWaiters();
    clearTimeout(idleTimer);
    idleTimer = setTimeout(stopSpareWorkers, IDLE_MS).unref();
  }
}

function runOnThisThread<Name extends StepName>(call: StepCall<Name>): Promise<Outcome<Name>> {
  const run = async (): Promise<Outcome<Name>> => (await import('../steps/run-step.ts')).runStep(call);
  const outcome = lastOnThisThread.then(run, run);
  lastOnThisThread = outcome;
  return outcome;
}

function needsOurClang({ step, request }: StepCall<StepName>): boolean {
  const source = step === 'load' && (request as StepRequest<'load'>).source;
  return !!source && source.clang === undefined;
}

export function schedule<Name extends StepName>(call: StepCall<Name>, timeoutSeconds: number): Promise<Outcome<Name>> {
  // It loads here while the worker starts. If that fails, the step will say so.
  if (needsOurClang(call)) clangModule().catch(() => {});
  return WORKERS > 0 ? runInWorker(call, timeoutSeconds) : runOnThisThread(call);
}
