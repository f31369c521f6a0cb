import { existsSync } from 'node:fs';

const POLL_MILLISECONDS = 200;

/**
 * Notices when a file or folder that a compile looked for comes to exist. It polls, because its parent may not exist
 * either, and because watching a folder that holds the build's output would rebuild for ever.
 */
export class MissingFiles {
  readonly #pathsByOwner = new Map<string, string[]>();
  readonly #onAppear: (path: string, owner: string) => void;
  #timer: NodeJS.Timeout | undefined;

  /** `onAppear` is called again and again, until the owner's paths are replaced or cleared. */
  constructor(onAppear: (path: string, owner: string) => void) {
    this.#onAppear = onAppear;
  }

  set(owner: string, paths: string[]): void {
    this.#pathsByOwner.set(owner, paths);
    this.#timer ??= setInterval(() => this.#poll(), POLL_MILLISECONDS).unref();
  }

  clear(): void {
    this.#pathsByOwner.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #poll(): void {
    const appeared = new Set([...new Set([...this.#pathsByOwner.values()].flat())].filter(existsSync));
    for (const [owner, paths] of this.#pathsByOwner) {
      const path = paths.find((candidate) => appeared.has(candidate));
      if (path) this.#onAppear(path, owner);
    }
  }
}
