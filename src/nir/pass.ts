import { printNir } from './print.ts';
import type { NirFunction, Shader } from './shader.ts';
import { validateFunction } from './validate.ts';

/** Returns whether it changed anything. */
export type Pass = (fn: NirFunction, shader: Shader) => boolean;

export interface PassHooks {
  /** Check the IR after each pass. */
  validate?: boolean;
  /** Called after each pass, with a way to get the IR's text. */
  afterPass?(pass: string, print: () => string): void;
}

/** The keys of `passes` name the dumps and the validator's reports. */
export function runPasses(fn: NirFunction, shader: Shader, passes: Record<string, Pass>, hooks: PassHooks): boolean {
  let anyChanged = false;
  for (const name in passes) {
    const changed = passes[name](fn, shader);
    // Before validating, so that broken IR can be seen.
    hooks.afterPass?.(name, () => printNir(shader));
    if (hooks.validate) validateFunction(fn, name, shader);
    anyChanged ||= changed;
  }
  return anyChanged;
}
