import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const REPEAT_MS = 500;

/** A file of our own for a bundler to watch, where there is no other way to ask it for a build. */
export class RebuildTrigger {
  #path: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  path(): string {
    if (!this.#path) {
      this.#path = join(mkdtempSync(join(tmpdir(), 'clc-watch-')), 'trigger');
      process.once('exit', this.remove);
      this.#touch();
    }
    return this.#path;
  }

  /** Goes on until `rest`, as the bundler may not be watching the file yet. */
  fire(): void {
    this.#touch();
    this.#timer ??= setInterval(() => this.#touch(), REPEAT_MS).unref();
  }

  rest(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  readonly remove = (): void => {
    this.rest();
    if (this.#path) rmSync(dirname(this.#path), { recursive: true, force: true });
    process.off('exit', this.remove);
    this.#path = undefined;
  };

  #touch(): void {
    writeFileSync(this.path(), randomUUID());
  }
}
