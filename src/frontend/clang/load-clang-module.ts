/**
 * Loads clang's WebAssembly, with a bound on its memory, hints for V8, and more exports than it ships with. Its only
 * entry point, `_start`, runs LLVM's static constructors, then clang, then the destructors; with the pieces exported,
 * the constructors need to run only once.
 */

import { open } from 'node:fs/promises';
import { InternalError } from '../../support/errors.ts';
import { LIMITS } from '../../support/limits.ts';
import { STARTUP_FUNCTION_STEPS } from './startup-functions.ts';
import { yowaspFile } from './yowasp-package.ts';

/**
 * Facts about the pinned build, which has no symbols. After an upgrade, find them again with a disassembler: `_start`
 * calls `initThread`, `construct` and `main` in that order; `main` calls `malloc` for the arguments; `free` shares
 * `malloc`'s variables; the stack pointer is the one mutable global; and the last data segment is the first writable memory.
 */
const BUILD = {
  fileBytes: 74_467_624,
  /** Where the memory section holds the most pages, in three bytes. */
  maxPagesOffset: 143_107,
  exportSection: { start: 143_126, end: 143_147 },
  importCount: 29,
  functionCount: 134_405,
  functions: { initThread: 134_403, construct: 29, main: 134_401, malloc: 251, free: 67 },
  writableStart: 17_788_400,
};

/** Below this lie only the stack and constant data. */
export const WRITABLE_START: number = BUILD.writableStart;

export interface ClangExports {
  memory: WebAssembly.Memory;
  stackPointer: WebAssembly.Global;
  initThread(): void;
  construct(): void;
  /** Asks WASI for the arguments, and returns the exit status. */
  main(): number;
  malloc(bytes: number): number;
  free(address: number): void;
}

const PAGE_BYTES = 65_536;
const CUSTOM_SECTION = 0;
const EXPORT_SECTION = 7;
const KIND = { function: 0, memory: 2, global: 3 };

const leb128 = (value: number): number[] => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb128(value >>> 7)]);
const leb128InThreeBytes = (value: number): number[] => [value | 0x80, (value >> 7) | 0x80, value >> 14];

function exportSection(): number[] {
  const entry = (name: string, kind: number, index: number) => [
    name.length,
    ...Buffer.from(name),
    kind,
    ...leb128(index),
  ];
  const entries = [
    entry('memory', KIND.memory, 0),
    entry('stackPointer', KIND.global, 0),
    ...Object.entries(BUILD.functions).map(([name, index]) => entry(name, KIND.function, index)),
  ];
  const content = [entries.length, ...entries.flat()];
  return [EXPORT_SECTION, ...leb128(content.length), ...content];
}

/** A strategy in bits 1:0; then the first and the last tier to use, where 0 is the default and 1 the baseline. */
const HINT = { lazy: 1, eagerBaseline: 2 | (1 << 2) | (1 << 4) };

/**
 * V8 compiles each function when it is first called, which is a third of a cold start. With the flags that our commands
 * set, this section has it compile the usual ones in advance, on all cores. Otherwise it is ignored.
 */
function hintSection(): Buffer {
  const hints = Buffer.alloc(BUILD.functionCount, HINT.lazy);
  let index = -BUILD.importCount;
  for (const step of STARTUP_FUNCTION_STEPS.split(/\s/)) {
    index += Number.parseInt(step, 36);
    hints[index] = HINT.eagerBaseline;
  }
  const name = Buffer.from('compilationHints');
  const head = [name.length, ...name, ...leb128(hints.length)];
  return Buffer.concat([Buffer.from([CUSTOM_SECTION, ...leb128(head.length + hints.length), ...head]), hints]);
}

async function patchedBytes(): Promise<Uint8Array<ArrayBuffer>> {
  const file = await open(yowaspFile('gen/llvm.core.wasm'));
  try {
    if ((await file.stat()).size !== BUILD.fileBytes)
      throw new InternalError('@yowasp/clang is not the version that this package pins');
    const { start, end } = BUILD.exportSection;
    const sections = Buffer.concat([Buffer.from(exportSection()), hintSection()]);
    const bytes = Buffer.allocUnsafeSlow(BUILD.fileBytes - (end - start) + sections.length);
    const middle = BUILD.fileBytes >> 1;
    const moved = start + sections.length - end;
    await Promise.all([
      file.read(bytes, 0, start, 0),
      file.read(bytes, end + moved, middle - end, end),
      file.read(bytes, middle + moved, BUILD.fileBytes - middle, middle),
    ]);
    bytes.set(sections, start);
    bytes.set(leb128InThreeBytes(LIMITS.clangMemoryBytes.max / PAGE_BYTES), BUILD.maxPagesOffset);
    return bytes;
  } finally {
    await file.close();
  }
}

/** Nearly all of the work is on other threads, so this one can load more of the compiler meanwhile. */
export async function loadClangModule(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await patchedBytes());
}
