/** Clang compiled to WebAssembly. One instance serves many runs: its memory is put back before each. */

import { badInput } from '../../support/errors.ts';
import { LIMITS, limitReached, outOfStack } from '../../support/limits.ts';
import type { Clang, ClangJob, ClangOutput } from './clang.ts';
import { clangModule } from './clang-module.ts';
import { commandLine } from './command-line.ts';
import { toGuestPath, toHostPath } from './guest-path.ts';
import { type ClangExports, type ClangModule, PAGE_BYTES } from './load-clang-module.ts';
import { type GuestFile, type GuestFileSystem, ProcessExit, type WasiHost, WasiProcess, wasiImports } from './wasi.ts';

const PRELUDE_PATH = '/<prelude>';

/**
 * Given to `malloc` at the start. Growing the memory during a run is slow, as it makes V8 collect garbage, while pages
 * that are never touched cost nothing. Memory never shrinks, so an instance that needed more than this is dropped.
 */
const HEAP_BYTES = 64 << 20;

/** Covers the header that `malloc` keeps on the free space. */
const CHUNK_HEADER_BYTES = 64;

const LARGEST_FRAME_BYTES = 1 << 16;
/** The last words of LLVM, of libc++, and of LLVM's allocator for a size beyond the address space. */
const OUT_OF_MEMORY = /out of memory|bad_alloc|Size must not overflow/;

/**
 * Has `main` allocate the heap and free it, as `malloc` is not exported: `main` makes room for the arguments, and gives
 * that back and exits when it cannot have them.
 */
class HeapProbe extends WasiProcess {
  freeSpace = 0;

  override get argumentBytes(): number {
    return HEAP_BYTES;
  }

  override writeArguments(_memory: Buffer, _pointers: number, text: number): boolean {
    this.freeSpace = text;
    return false;
  }
}

class ClangInstance implements WasiHost {
  process: WasiProcess;

  private readonly exports: ClangExports;
  private readonly stackTop: number;
  private readonly writableStart: number;
  /** The writable memory that is in use once LLVM's constructors have run. */
  private readonly snapshot: Buffer;
  private readonly initialBytes: number;
  private bytes: Buffer = Buffer.alloc(0);
  private numbers: DataView = new DataView(this.bytes.buffer);

  constructor({ module, writableStart }: ClangModule) {
    const probe = new HeapProbe([], () => undefined);
    this.process = probe;
    this.writableStart = writableStart;
    const exports = new WebAssembly.Instance(module, wasiImports(this)).exports as unknown as ClangExports;
    this.exports = exports;
    this.stackTop = exports.stackPointer.value;
    exports.initThread();
    exports.construct();
    this.runMain();
    this.snapshot = Buffer.from(this.memory().subarray(writableStart, probe.freeSpace + CHUNK_HEADER_BYTES));
    this.initialBytes = this.memory().length;
  }

  get hasGrown(): boolean {
    return this.memory().length > this.initialBytes;
  }

  /** The stack grows down to address 0, where it wraps around and traps. */
  get isOutOfStack(): boolean {
    return this.exports.stackPointer.value < LARGEST_FRAME_BYTES;
  }

  memory(): Buffer {
    // Growing the memory detaches the old buffer.
    if (this.bytes.length === 0) {
      this.bytes = Buffer.from(this.exports.memory.buffer);
      this.numbers = new DataView(this.exports.memory.buffer);
    }
    return this.bytes;
  }

  view(): DataView {
    this.memory();
    return this.numbers;
  }

  /** Leaves `malloc` nothing to grow into. */
  takeSpareMemory(): void {
    try {
      this.exports.memory.grow((LIMITS.clangMemoryBytes.max - this.memory().length) / PAGE_BYTES);
    } catch (error) {
      // The process has a tighter limit of its own, which will stop `malloc` in our place.
      if (!(error instanceof RangeError)) throw error;
    }
  }

  /** Returns the exit status, and throws if the program traps. */
  run(process: WasiProcess): number {
    this.process = process;
    this.snapshot.copy(this.memory(), this.writableStart);
    return this.runMain();
  }

  private runMain(): number {
    this.exports.stackPointer.value = this.stackTop;
    try {
      return this.exports.main();
    } catch (error) {
      if (error instanceof ProcessExit) return error.status;
      throw error;
    }
  }
}

function guestFiles({ prelude, files }: ClangJob): GuestFileSystem {
  const own = new Map<string, GuestFile>([
    [PRELUDE_PATH, { bytes: Buffer.from(prelude), identity: 0xffff_ffff }],
    ...['/', '/.'].map((root): [string, GuestFile] => [root, { bytes: null, identity: 0 }]),
  ]);
  return (path) => own.get(path.replace(/^\/(\.\/)+/, '/')) ?? files.find(toHostPath(path));
}

let idleInstance: ClangInstance | undefined;

/** Returns the exit status. A trap may have left any memory damaged, so the next run gets a new instance. */
function execute(module: ClangModule, process: WasiProcess, job: ClangJob): number {
  const instance = idleInstance ?? new ClangInstance(module);
  idleInstance = undefined;
  if (job.maxOutputBytes) instance.takeSpareMemory();
  try {
    const status = instance.run(process);
    if (!instance.hasGrown) idleInstance = instance;
    return status;
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    const log = process.stderr.text('utf8').trim();
    const place = { file: job.inputs[0], line: 0, column: 0 };
    if (error.name === 'RangeError' || instance.isOutOfStack) throw outOfStack(place);
    if (OUT_OF_MEMORY.test(log)) throw limitReached('clangMemoryBytes', place);
    throw badInput(`clang crashed (${error.message})${log && `\n${log}`}`, place);
  }
}

export const wasmClang: Clang = {
  canDisablePasses: true,
  isBounded: true,

  async run(job: ClangJob): Promise<ClangOutput> {
    const process = new WasiProcess(['clang', ...commandLine(job, PRELUDE_PATH, toGuestPath)], guestFiles(job));
    process.stdout.maxBytes = job.maxOutputBytes ?? process.stdout.maxBytes;
    const succeeded = execute(await clangModule(), process, job) === 0;
    return {
      succeeded,
      text: process.stdout.text('latin1'),
      log: process.stderr.text('utf8'),
    };
  },

  hostPath: (path: string): string => (/^[./]*<[-\w ]+>$/.test(path) ? '' : toHostPath(path)),
};
