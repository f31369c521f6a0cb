import { dispatch, SimulationError } from 'unplugin-clc/sim';
import type { Job, Outcome, Report } from './runner.ts';

const report = (message: Report): void => postMessage(message);

function run({ kernel, launch: { memories, ...launch }, options }: Job): Outcome {
  const onProgress = (finished: number, total: number): void => report({ progress: finished / total });
  try {
    return { statistics: dispatch(kernel, { ...launch, ...options, onProgress }), memories };
  } catch (error) {
    // An error loses its own fields on the way to the page.
    const { kind, places = [] } = error instanceof SimulationError ? error : {};
    return { fault: { message: (error as Error).message, kind, places } };
  }
}

addEventListener('message', ({ data }: MessageEvent<Job>) => report(run(data)));
