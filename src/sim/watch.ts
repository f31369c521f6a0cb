import type { ResolvedRunOptions } from '../launch/run-options.ts';

const PROGRESS_MS = 100;

/** Keeps a launch's time limit and reports its progress, over all of its walkers. */
export class Watch {
  private readonly options: ResolvedRunOptions;
  private readonly totalGroups: number;
  private readonly startedAt = performance.now();
  private reportedAt = this.startedAt;
  finishedGroups = 0;

  constructor(options: ResolvedRunOptions, totalGroups: number) {
    this.options = options;
    this.totalGroups = totalGroups;
  }

  /** Call it every few milliseconds. It returns why the launch must stop, if it must. */
  look(): string | undefined {
    const { timeout, onProgress } = this.options;
    const now = performance.now();
    if (now - this.startedAt > 1000 * timeout) {
      return `time limit: the launch has run for ${timeout} s (timeout), and finished ${this.finishedGroups} of ${this.totalGroups} work-groups`;
    }
    if (now - this.reportedAt < PROGRESS_MS) return undefined;
    this.reportedAt = now;
    onProgress?.(this.finishedGroups, this.totalGroups);
    return undefined;
  }
}
