import { parentPort } from 'node:worker_threads';
import { runStep } from '../driver/steps/run-step.ts';

parentPort!.on('message', async (call) => parentPort!.postMessage(await runStep(call)));
