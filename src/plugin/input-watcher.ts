import type { BuildInputs } from '../driver/build-error.ts';
import { POLL_MS, stampOf } from '../support/file-stamps.ts';

/**
 * Notices a change to whatever a compile read or looked for. No bundler's watcher does: each misses some of the files
 * outside its root, in `node_modules`, behind a link, or not there yet.
 */
export class InputWatcher {
  readonly #stampsByOwner = new Map<string, Map<string, string>>();
  readonly #onChange: (owners: string[], paths: string[]) => void;
  #timer: NodeJS.Timeout | undefined;

  /** Each change is reported once, with the owners that it bears on. */
  constructor(onChange: (owners: string[], paths: string[]) => void) {
    this.#onChange = onChange;
  }

  set(owner: string, { dependencies, missing }: BuildInputs): void {
    this.#stampsByOwner.set(owner, new Map([...dependencies, ...missing].map((path) => [path, stampOf(path)])));
    this.#timer ??= setInterval(() => this.check(), POLL_MS).unref();
  }

  delete(owner: string): void {
    this.#stampsByOwner.delete(owner);
  }

  clear(): void {
    this.#stampsByOwner.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Looks now, without waiting for the timer. */
  check(): void {
    const watched = new Set([...this.#stampsByOwner.values()].flatMap((stamps) => [...stamps.keys()]));
    const current = new Map([...watched].map((path) => [path, stampOf(path)]));
    const owners: string[] = [];
    const paths = new Set<string>();
    for (const [owner, stamps] of this.#stampsByOwner) {
      const changed = [...stamps.keys()].filter((path) => stamps.get(path) !== current.get(path));
      if (changed.length === 0) continue;
      owners.push(owner);
      for (const path of changed) {
        stamps.set(path, current.get(path)!);
        paths.add(path);
      }
    }
    if (owners.length > 0) this.#onChange(owners, [...paths]);
  }
}
