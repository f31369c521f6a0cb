/** Clang's compiled WebAssembly, which a thread loads once, or gets from another. */

import type { ClangModule } from './load-clang-module.ts';

let load = async (): Promise<ClangModule> => (await import('./load-clang-module.ts')).loadClangModule();
let loaded: Promise<ClangModule> | undefined;

export function getClangModuleFrom(source: () => Promise<ClangModule>): void {
  load = source;
}

export function clangModule(): Promise<ClangModule> {
  loaded ??= load().catch((error) => {
    loaded = undefined;
    throw error;
  });
  return loaded;
}
