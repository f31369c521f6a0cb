import { dispatch } from 'unplugin-clc/sim';
import type { Job, Outcome } from './runner.ts';

function run({ kernel, launch: { memories, ...launch } }: Job): Outcome {
  try {
    return { statistics: dispatch(kernel, launch), memories };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

addEventListener('message', ({ data }: MessageEvent<Job>) => postMessage(run(data)));
