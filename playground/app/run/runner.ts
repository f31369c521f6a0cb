/** Runs kernels off the main thread, one at a time. */

import type { Statistics } from 'unplugin-clc/sim';
import type { RunnableKernel } from '../../protocol.ts';
import type { Launch, Memory } from '../launch/read-launch.ts';

export interface Job {
  kernel: RunnableKernel;
  launch: Launch;
}

export type Outcome = { statistics: Statistics; memories: Memory[] } | { fault: string };

let worker: Worker | undefined;
let isRunning = false;

/** A run that is stopped, also by the next one, has no outcome. */
export function startRun(job: Job, onOutcome: (outcome: Outcome) => void): void {
  stopRun();
  const finish = (outcome: Outcome): void => {
    isRunning = false;
    onOutcome(outcome);
  };
  worker ??= new Worker(new URL('./simulator-worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => finish(data);
  worker.onerror = () => {
    stopRun();
    finish({ fault: "the simulator did not load. Start its server again with 'npm run playground'" });
  };
  worker.postMessage(job);
  isRunning = true;
}

export function stopRun(): void {
  if (!isRunning) return;
  worker?.terminate();
  worker = undefined;
  isRunning = false;
}
