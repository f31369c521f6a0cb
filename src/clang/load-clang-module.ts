/**
 * Loads clang's WebAssembly with a bound on its memory, and more exports than it ships with. Its only entry point, `_start`, runs LLVM's static
 * constructors, then clang, then the destructors; with the pieces exported, the constructors need to run only once.
 */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InternalError } from '../support/errors.ts';
import { LIMITS } from '../support/limits.ts';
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

export function loadClangModule(): WebAssembly.Module {
  const file = openSync(yowaspFile('gen/llvm.core.wasm'), 'r');
  try {
    if (fstatSync(file).size !== BUILD.fileBytes)
      throw new InternalError('@yowasp/clang is not the version that this package pins');
    const { start, end } = BUILD.exportSection;
    const section = exportSection();
    const bytes = Buffer.allocUnsafeSlow(BUILD.fileBytes - (end - start) + section.length);
    readSync(file, bytes, 0, start, 0);
    bytes.set(section, start);
    bytes.set(leb128InThreeBytes(LIMITS.clangMemoryBytes.max / PAGE_BYTES), BUILD.maxPagesOffset);
    readSync(file, bytes, start + section.length, BUILD.fileBytes - end, end);
    return new WebAssembly.Module(bytes);
  } finally {
    closeSync(file);
  }
}
