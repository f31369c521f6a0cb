/** Clang compiled to WebAssembly. One instance serves many runs: its memory is put back before each. */
import { readFile } from 'node:fs/promises';
import { badInput } from '../support/errors.ts';
import type { Clang, ClangJob, ClangOutput } from './clang.ts';
import { commandLine } from './command-line.ts';
import { toGuestPath, toHostPath } from './guest-path.ts';
import { type GuestFile, type GuestFileSystem, ProcessExit, type WasiHost, WasiProcess, wasiImports } from './wasi.ts';
import { yowaspFile } from './yowasp-package.ts';

const PRELUDE_PATH = '/<prelude>';

/** WebAssembly memory never shrinks, so an instance that has grown past this is dropped. */
const RECYCLE_BYTES = 128 << 20;

class ClangInstance implements WasiHost {
  process = new WasiProcess([], () => undefined);

  private readonly exports: { memory: WebAssembly.Memory; _start(): void };
  private readonly initialMemory: Buffer;
  private view: Buffer;

  constructor(module: WebAssembly.Module) {
    this.exports = new WebAssembly.Instance(module, wasiImports(this)).exports as ClangInstance['exports'];
    this.view = Buffer.from(this.exports.memory.buffer);
    this.initialMemory = Buffer.from(this.view);
  }

  memory(): Buffer {
    // Growing the memory detaches the old buffer.
    if (this.view.length === 0) this.view = Buffer.from(this.exports.memory.buffer);
    return this.view;
  }

  /** Throws when the program exits with a status or traps. Its stack pointer is then lost, and the instance with it. */
  run(process: WasiProcess): void {
    this.process = process;
    this.initialMemory.copy(this.memory());
    this.exports._start();
  }
}

function guestFiles({ prelude, files }: ClangJob): GuestFileSystem {
  const own = new Map<string, GuestFile>([
    [PRELUDE_PATH, { bytes: Buffer.from(prelude), identity: 0xffff_ffff }],
    ...['/', '/.'].map((root): [string, GuestFile] => [root, { bytes: null, identity: 0 }]),
  ]);
  return (path) => own.get(path.replace(/^\/(\.\/)+/, '/')) ?? files.find(toHostPath(path));
}

let compiledModule: Promise<WebAssembly.Module> | undefined;
let idleInstance: ClangInstance | undefined;

/** Returns whether the program succeeded. */
function execute(module: WebAssembly.Module, process: WasiProcess, input: string): boolean {
  const instance = idleInstance ?? new ClangInstance(module);
  idleInstance = undefined;
  try {
    instance.run(process);
    if (instance.memory().length < RECYCLE_BYTES) idleInstance = instance;
    return true;
  } catch (error) {
    if (error instanceof ProcessExit) return error.status === 0;
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    const log = Buffer.concat(process.stderr).toString().trim();
    const message = `clang crashed (${error.message}); the source may be too large or too deeply nested${log && `\n${log}`}`;
    throw badInput(message, { file: input, line: 0, column: 0 });
  }
}

export const wasmClang: Clang = {
  canDisablePasses: true,

  async run(job: ClangJob): Promise<ClangOutput> {
    compiledModule ??= readFile(yowaspFile('gen/llvm.core.wasm')).then((bytes) => new WebAssembly.Module(bytes));
    const module = await compiledModule;
    const process = new WasiProcess(['clang', ...commandLine(job, PRELUDE_PATH, toGuestPath)], guestFiles(job));
    const succeeded = execute(module, process, job.inputs[0]);
    return {
      succeeded,
      llvm: Buffer.concat(process.stdout).toString('latin1'),
      log: Buffer.concat(process.stderr).toString(),
    };
  },

  hostPath: (path: string): string => (/^[./]*<[-\w ]+>$/.test(path) ? '' : toHostPath(path)),
};
