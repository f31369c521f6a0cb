import { showProgress } from '../driver/workers/progress.ts';

let runningCount = 0;
let stopListening: (() => void) | undefined;

/** Shows progress on stderr while `run` is pending. The compiler counts per process, so all callers share one line. */
export async function withProgressLine<T>(run: () => Promise<T>): Promise<T> {
  if (runningCount++ === 0) stopListening = showProgress((line) => console.error(line));
  try {
    return await run();
  } finally {
    if (--runningCount === 0) stopListening?.();
  }
}
