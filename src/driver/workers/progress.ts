/** The steps that this process has had to run since it was last idle. Cache hits are not counted. */
export interface Progress {
  done: number;
  total: number;
  /** The step that has just been added or finished, such as `blit.cl` or `blit for adl`. */
  label: string;
}

export type ProgressListener = (progress: Progress) => void;

const listeners = new Set<ProgressListener>();
const pending = new Set<{ label: string }>();
let total = 0;

const doneCount = (): number => total - pending.size;

/** Returns a function that removes the listener. */
export function onProgress(listener: ProgressListener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function announce(label: string): void {
  for (const listener of listeners) listener({ done: doneCount(), total, label });
}

function resetIfIdle(): void {
  if (pending.size === 0) total = 0;
}

export async function withProgress<T>(label: string, work: () => Promise<T>): Promise<T> {
  const step = { label };
  pending.add(step);
  total++;
  announce(label);
  try {
    return await work();
  } finally {
    pending.delete(step);
    announce(label);
    setImmediate(resetIfIdle); // By then a compile has queued its next steps.
  }
}

const LINE_INTERVAL_MS = 2000;

/** Writes a line every two seconds of continuous work, and so nothing for a short build. Returns what ends that. */
export function showProgress(write: (line: string) => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    clearInterval(timer);
    timer = undefined;
  };
  const tick = (): void => {
    const [oldest] = pending;
    if (oldest) write(`compiling OpenCL: ${doneCount()} of ${total} steps (${oldest.label})`);
    else stop();
  };
  const stopListening = onProgress((progress) => {
    if (progress.total === 1 && progress.done === 0) stop(); // A new stretch of work starts the clock again.
    timer ??= setInterval(tick, LINE_INTERVAL_MS).unref();
  });
  return () => {
    stopListening();
    stop();
  };
}
