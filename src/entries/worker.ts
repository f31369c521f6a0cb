import { parentPort, workerData } from 'node:worker_threads';
import { runStep } from '../driver/steps/run-step.ts';
import { claimProcess } from '../driver/v8-flags.ts';

if (workerData.ownsProcess) claimProcess();
parentPort!.on('message', async (call) => parentPort!.postMessage(await runStep(call)));
