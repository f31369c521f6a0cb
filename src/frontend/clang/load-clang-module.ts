/**
 * Loads clang's WebAssembly, with a bound on its memory, hints for V8, and more exports than it ships with. Its only
 * entry point, `_start`, runs LLVM's static constructors, then clang, then the destructors; with the pieces exported,
 * the constructors need to run only once.
 */

import { open } from 'node:fs/promises';
import { MessageChannel } from 'node:worker_threads';
import { LIMITS } from '../../support/limits.ts';
import { STARTUP_FUNCTION_STEPS } from './startup-functions.ts';
import { readWasmLayout, SECTION, type WasmLayout } from './wasm-layout.ts';
import { yowaspFile } from './yowasp-package.ts';

export interface ClangModule {
  module: WebAssembly.Module;
  writableStart: number;
}

export interface ClangExports {
  memory: WebAssembly.Memory;
  stackPointer: WebAssembly.Global;
  initThread(): void;
  construct(): void;
  /** Asks WASI for the arguments, and returns the exit status. */
  main(): number;
}

export const PAGE_BYTES = 65_536;
const KIND = { function: 0, memory: 2, global: 3 };
const HAS_MAXIMUM = 1;
/** Kept free before the file, so that its first sections can grow without moving the rest. */
const ROOM_BYTES = 1 << 20;

const leb128 = (value: number): number[] => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb128(value >>> 7)]);
const text = (name: string): number[] => [name.length, ...Buffer.from(name)];

function section(id: number, head: number[], rest: Buffer = Buffer.alloc(0)): Buffer {
  return Buffer.concat([Buffer.from([id, ...leb128(head.length + rest.length), ...head]), rest]);
}

function memorySection({ initialPages }: WasmLayout): Buffer {
  const maxPages = LIMITS.clangMemoryBytes.max / PAGE_BYTES;
  return section(SECTION.memory, [1, HAS_MAXIMUM, ...leb128(initialPages), ...leb128(maxPages)]);
}

function exportSection({ stackPointer, startup }: WasmLayout): Buffer {
  const entry = (name: string, kind: number, index: number) => [...text(name), kind, ...leb128(index)];
  const entries = [
    entry('memory', KIND.memory, 0),
    entry('stackPointer', KIND.global, stackPointer),
    ...Object.entries(startup).map(([name, index]) => entry(name, KIND.function, index)),
  ];
  return section(SECTION.export, [entries.length, ...entries.flat()]);
}

/** A strategy in bits 1:0; then the first and the last tier to use, where 0 is the default and 1 the baseline. */
const HINT = { lazy: 1, eagerBaseline: 2 | (1 << 2) | (1 << 4) };

/**
 * V8 compiles each function when it is first called, which is a third of a cold start. With the flags that our commands
 * set, this section has it compile the usual ones in advance, on all cores. Otherwise it is ignored.
 */
function hintSection({ functionCount, importCount }: WasmLayout): Buffer {
  const hints = Buffer.alloc(functionCount, HINT.lazy);
  let index = -importCount;
  for (const step of STARTUP_FUNCTION_STEPS.split(/\s/)) {
    index += Number.parseInt(step, 36);
    hints[index] = HINT.eagerBaseline;
  }
  return section(SECTION.custom, [...text('compilationHints'), ...leb128(hints.length)], hints);
}

/** What replaces the module up to the end of its exports. */
function patchedHead(bytes: Buffer, layout: WasmLayout): Buffer {
  const [memory, exports] = [layout.sections.get(SECTION.memory)!, layout.sections.get(SECTION.export)!];
  return Buffer.concat([
    bytes.subarray(0, memory.start),
    memorySection(layout),
    bytes.subarray(memory.end, exports.start),
    exportSection(layout),
    hintSection(layout),
  ]);
}

/** Reads the two halves side by side. */
async function readAfterRoom(path: string): Promise<Buffer<ArrayBuffer>> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.allocUnsafeSlow(ROOM_BYTES + size);
    const read = (start: number, end: number) => file.read(buffer, ROOM_BYTES + start, end - start, start);
    await Promise.all([read(0, size >> 1), read(size >> 1, size)]);
    return buffer;
  } finally {
    await file.close();
  }
}

/** V8 keeps a copy of the bytes, and an idle thread may never collect ours. A message that nobody gets frees them now. */
function release(bytes: ArrayBuffer): void {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(bytes, [bytes]);
  port2.close();
}

export async function loadClangModule(beforeCompiling?: () => void): Promise<ClangModule> {
  const buffer = await readAfterRoom(yowaspFile('gen/llvm.core.wasm'));
  const original = buffer.subarray(ROOM_BYTES);
  const layout = readWasmLayout(original);
  const head = patchedHead(original, layout);
  const patched = buffer.subarray(ROOM_BYTES + layout.sections.get(SECTION.export)!.end - head.length);
  patched.set(head);
  beforeCompiling?.();
  const compiling = WebAssembly.compile(patched);
  release(buffer.buffer);
  return { module: await compiling, writableStart: layout.writableStart };
}
