/** V8's flags hold for the whole process, so only our own commands set them: a bundler's process is not ours to tune. */

import { setFlagsFromString } from 'node:v8';
import { getClangModuleFrom } from '../../frontend/clang/clang-module.ts';

const V8_VERSION = Number.parseInt(process.versions.v8, 10);

/** V8 complains of a flag that it does not know. */
const unsetFlags = [
  // Check a function of clang when it first runs, rather than all 74 MB before any does.
  '--wasm-lazy-validation',
  // By default V8 spends ten seconds optimising clang, which a command does not run long enough to win back.
  '--wasm-tiering-budget=1000000000',
  // The same for our own code.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=1500000'] : []),
  // Let the hints in clang's module say which of its functions are compiled lazily. V8 13 dropped such hints.
  ...(V8_VERSION < 13 ? ['--experimental-wasm-compilation-hints', '--no-wasm-lazy-compilation'] : []),
];

/** As late as possible: after any change of flags, Node cannot use the precompiled form of its own modules. */
function setFlags(): void {
  for (const flag of unsetFlags.splice(0)) setFlagsFromString(flag);
}

export function claimProcess(): void {
  getClangModuleFrom(async () => (await import('../../frontend/clang/load-clang-module.ts')).loadClangModule(setFlags));
}
