/** Runs kernels off the main thread, one at a time. */

import type { SimulationError, Statistics } from 'unplugin-clc/sim';
import type { RunnableKernel } from '../../protocol.ts';
import type { Launch, Memory } from '../launch/read-launch.ts';

export interface Job {
  kernel: RunnableKernel;
  launch: Launch;
  options: { profile?: boolean; check?: boolean };
}

/** It has no kind if the kernel never started. */
export type Fault = Pick<SimulationError, 'message' | 'places'> & { kind?: SimulationError['kind'] };

export type Outcome = { statistics: Statistics; memories: Memory[] } | { fault: Fault };

/** `progress` is the part of the work-groups that have finished. */
export type Report = Outcome | { progress: number };

const NOT_LOADED = "the simulator did not load. Start its server again with 'npm run playground'";

let worker: Worker | undefined;
let isRunning = false;

/** The job's memory is copied, not changed. A run that is stopped, also by the next one, never settles. */
export function startRun(job: Job, onProgress: (progress: number) => void): Promise<Outcome> {
  stopRun();
  isRunning = true;
  return new Promise((resolve) => {
    worker ??= new Worker(new URL('./simulator-worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ('progress' in data) return onProgress(data.progress);
      isRunning = false;
      resolve(data);
    };
    worker.onerror = () => {
      stopRun();
      resolve({ fault: { message: NOT_LOADED, places: [] } });
    };
    worker.postMessage(job);
  });
}

export function stopRun(): void {
  if (!isRunning) return;
  worker?.terminate();
  worker = undefined;
  isRunning = false;
}
