import { expect, onTestFinished, test, vi } from 'vitest';
import { showProgress, withProgress } from '../../src/driver/workers/progress.ts';

test('a long build gets a line every two seconds, even within one step, and a short one none', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  onTestFinished(showProgress((line) => lines.push(line)));
  const step = (label, ms) => withProgress(label, () => new Promise((resolve) => setTimeout(resolve, ms)));

  for (let i = 0; i < 3; i++) {
    step('short.cl', 1500);
    await vi.advanceTimersByTimeAsync(1600);
  }
  expect(lines).toEqual([]);

  step('a.cl', 3000);
  step('b.cl', 5000);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(lines).toEqual(['compiling OpenCL: 0 of 2 steps (a.cl)', 'compiling OpenCL: 1 of 2 steps (b.cl)']);
  expect(vi.getTimerCount()).toBe(0);
});

test('a display that has ended says nothing of later work', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  const stop = showProgress((line) => lines.push(line));
  await withProgress('first.cl', async () => {});
  stop();
  await withProgress('second.cl', () => vi.advanceTimersByTimeAsync(5000));
  expect(lines).toEqual([]);
});
