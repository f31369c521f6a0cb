import { Worker } from 'node:worker_threads';
import { clangModule } from '../../frontend/clang/clang-module.ts';
import { badInput, type CompileError } from '../../support/errors.ts';
import { LIMITS, limitReached } from '../../support/limits.ts';
import { packageFile } from '../../support/package-file.ts';
import type { Outcome, StepCall, StepName } from '../steps/run-step.ts';
import type { HostMessage, WorkerMessage } from './serve-steps.ts';

/** Clang parses nested source recursively on this stack; the young generation suits a compiler's short-lived data. */
const RESOURCE_LIMITS = {
  stackSizeMb: 32,
  maxYoungGenerationSizeMb: 48,
  // With a bound of 2,048 MB or more, V8 lets a heap grow fourfold between collections, and below that twofold.
  maxOldGenerationSizeMb: LIMITS.heapMegabytes.max - 1,
};

const refusal = ({ diagnostics }: CompileError): Outcome<StepName> => ({ errors: diagnostics, inputs: {} });

/** A thread that runs one step at a time. However it ends, its step gets an outcome. */
export class StepWorker {
  readonly #thread: Worker;
  readonly #runs = new Map<StepName, number>();
  #settle: ((outcome: Outcome<StepName>) => void) | undefined;
  #alive = true;
  #childId: number | undefined;

  constructor() {
    // Without execArgv the thread would run the host's loaders and hooks, ours among them.
    this.#thread = new Worker(packageFile('dist/worker.js'), {
      execArgv: [],
      resourceLimits: RESOURCE_LIMITS,
    });
    this.#thread.on('message', (message: WorkerMessage) => {
      if ('childId' in message) this.#childId = message.childId;
      else if ('wantsClang' in message) void this.#lendClang();
      else this.#settle?.(message);
    });
    this.#thread.on('error', (error: NodeJS.ErrnoException) => this.#died(error));
    this.#thread.on('exit', (status) => this.#died(new Error(`exit status ${status}`)));
    this.#thread.unref(); // While a step runs, its deadline keeps the process alive.
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** How many such steps it has finished. V8 makes each thread's code faster as it runs. */
  runsOf(step: StepName): number {
    return this.#runs.get(step) ?? 0;
  }

  run<Name extends StepName>(call: StepCall<Name>, timeoutSeconds: number): Promise<Outcome<Name>> {
    return new Promise((resolve) => {
      this.#thread.postMessage(call);
      const deadline = setTimeout(() => {
        this.stop();
        this.#settle?.(refusal(badInput(`${LIMITS.compileSeconds.name} limit exceeded: ${timeoutSeconds} seconds`)));
      }, timeoutSeconds * 1000);
      this.#settle = (outcome) => {
        this.#settle = undefined;
        clearTimeout(deadline);
        this.#runs.set(call.step, this.runsOf(call.step) + 1);
        resolve(outcome as Outcome<Name>);
      };
    });
  }

  stop(): void {
    this.#alive = false;
    void this.#thread.terminate();
    try {
      if (this.#childId) process.kill(this.#childId, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
    this.#childId = undefined;
  }

  async #lendClang(): Promise<void> {
    this.#thread.postMessage({ clang: await clangModule().catch((error: Error) => error) } satisfies HostMessage);
  }

  #died({ code, message, stack }: NodeJS.ErrnoException): void {
    this.stop();
    if (code === 'ERR_WORKER_OUT_OF_MEMORY') this.#settle?.(refusal(limitReached('heapMegabytes')));
    else this.#settle?.({ fault: { message: `a compiler thread died: ${message}`, stack }, inputs: {} });
  }
}
