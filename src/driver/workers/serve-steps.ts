/** The worker's side of `StepWorker`. */

import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { parentPort, workerData } from 'node:worker_threads';
import { type Outcome, runStep, type StepName } from '../steps/run-step.ts';
import { claimProcess } from './v8-flags.ts';

/** `childId` is the native clang that is running, if any. It would outlive a thread that is stopped. */
export type WorkerMessage = Outcome<StepName> | { childId: number | undefined };

const post = (message: WorkerMessage): void => parentPort!.postMessage(message);

export function serveSteps(): void {
  if (workerData.ownsProcess) claimProcess();
  subscribe('child_process', (event) => {
    const child = (event as { process: ChildProcess }).process;
    child.once('spawn', () => post({ childId: child.pid })).once('exit', () => post({ childId: undefined }));
  });
  parentPort!.on('message', async (call) => post(await runStep(call)));
}
