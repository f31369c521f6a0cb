/** The worker's side of `StepWorker`. */

import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { parentPort } from 'node:worker_threads';
import { getClangModuleFrom } from '../../frontend/clang/clang-module.ts';
import type { ClangModule } from '../../frontend/clang/load-clang-module.ts';
import { type Outcome, runStep, type StepCall, type StepName } from '../steps/run-step.ts';

/** `childId` is the native clang that is running, if any. It would outlive a thread that is stopped. */
export type WorkerMessage = Outcome<StepName> | { childId: number | undefined } | { wantsClang: true };
export type HostMessage = StepCall<StepName> | { clang: ClangModule | Error };

const post = (message: WorkerMessage): void => parentPort!.postMessage(message);

export function serveSteps(): void {
  let receiveClang: (clang: ClangModule | Error) => void;
  getClangModuleFrom(
    () =>
      new Promise((resolve, reject) => {
        receiveClang = (clang) => (clang instanceof Error ? reject(clang) : resolve(clang));
        post({ wantsClang: true });
      }),
  );
  subscribe('child_process', (event) => {
    const child = (event as { process: ChildProcess }).process;
    child.once('spawn', () => post({ childId: child.pid })).once('exit', () => post({ childId: undefined }));
  });
  parentPort!.on('message', async (message: HostMessage) =>
    'clang' in message ? receiveClang(message.clang) : post(await runStep(message)),
  );
}
