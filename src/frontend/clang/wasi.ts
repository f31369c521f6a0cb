/**
 * The part of WASI preview 1 that clang uses, over a read-only file system. Serving the calls ourselves shows every
 * file that clang looks for. There is no clock, no environment and no entropy, so runs are repeatable.
 */

import { LIMITS, limitReached } from '../../support/limits.ts';

/** A file's content, or null for a folder. Equal `identity` means the same file under another name. */
export interface GuestFile {
  readonly bytes: Uint8Array | null;
  readonly identity: number;
}

/** Finds a file by its absolute POSIX path. */
export type GuestFileSystem = (path: string) => GuestFile | undefined;

/** Unwinds the WebAssembly stack when the program calls `exit`. */
export class ProcessExit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

const ERRNO = { success: 0, badFile: 8, invalid: 28, isFolder: 31, noEntry: 44, notFolder: 54, readOnly: 69 } as const;
const FILE_TYPE = { characterDevice: 2, folder: 3, regular: 4 } as const;
const OPEN_FLAG = { create: 1, folder: 2, truncate: 8 } as const;
const STDOUT = 1;
const STDERR = 2;
const ROOT = 3;

const MUTATING_CALLS = [
  'fd_filestat_set_size',
  'fd_filestat_set_times',
  'path_create_directory',
  'path_link',
  'path_remove_directory',
  'path_rename',
  'path_symlink',
  'path_unlink_file',
];

interface OpenFile {
  readonly file: GuestFile;
  position: number;
}

/** What a program has written. Under WASI, LLVM buffers nothing, so most writes are of a few bytes. */
class Output {
  maxBytes: number = LIMITS.clangOutputBytes.max;
  private buffer = Buffer.allocUnsafe(4096);
  private length = 0;

  append(memory: Buffer, start: number, count: number): void {
    const end = this.length + count;
    if (end > this.maxBytes) throw limitReached('clangOutputBytes');
    if (end > this.buffer.length) this.buffer = Buffer.concat([this.buffer], Math.max(end, 2 * this.length));
    const { buffer, length } = this;
    for (let i = 0; i < count; i++) buffer[length + i] = memory[start + i];
    this.length = end;
  }

  text(encoding: BufferEncoding): string {
    return this.buffer.toString(encoding, 0, this.length);
  }
}

/** The state of one run of a program. */
export class WasiProcess {
  readonly stdout: Output = new Output();
  readonly stderr: Output = new Output();
  readonly args: Buffer[];
  readonly files: GuestFileSystem;
  readonly descriptors: Map<number, OpenFile> = new Map([[ROOT, { file: { bytes: null, identity: 0 }, position: 0 }]]);
  nextDescriptor: number = ROOT + 1;

  constructor(args: string[], files: GuestFileSystem) {
    this.args = args.map((arg) => Buffer.from(`${arg}\0`));
    this.files = files;
  }

  get argumentBytes(): number {
    return Buffer.concat(this.args).length;
  }

  /** Returns whether it could. */
  writeArguments(memory: Buffer, pointers: number, text: number): boolean {
    for (const [index, arg] of this.args.entries()) {
      memory.writeUInt32LE(text, pointers + 4 * index);
      text += arg.copy(memory, text);
    }
    return true;
  }
}

/** What the imports act on. It outlives a process, because an instance's imports are fixed and instances are reused. */
export interface WasiHost {
  process: WasiProcess;
  memory(): Buffer;
  /** The same bytes, for a call that is too frequent for Buffer's checked accessors. */
  view(): DataView;
}

const fileType = (file: GuestFile): number => (file.bytes ? FILE_TYPE.regular : FILE_TYPE.folder);

function* ioVectors(memory: Buffer, address: number, count: number): Generator<Buffer> {
  for (let at = address; at < address + 8 * count; at += 8) {
    const start = memory.readUInt32LE(at);
    yield memory.subarray(start, start + memory.readUInt32LE(at + 4));
  }
}

function writeStat(memory: Buffer, address: number, file: GuestFile | undefined): number {
  memory.fill(0, address, address + 64);
  memory.writeUInt32LE(file?.identity ?? 0, address + 8);
  memory[address + 16] = file ? fileType(file) : FILE_TYPE.characterDevice;
  memory.writeUInt32LE(1, address + 24);
  memory.writeUInt32LE(file?.bytes?.length ?? 0, address + 32);
  return ERRNO.success;
}

type SystemCalls = Record<string, (...args: never[]) => number>;

function processCalls(host: WasiHost): SystemCalls {
  return {
    args_sizes_get(countAddress: number, sizeAddress: number) {
      const { args, argumentBytes } = host.process;
      host.memory().writeUInt32LE(args.length, countAddress);
      host.memory().writeUInt32LE(argumentBytes, sizeAddress);
      return ERRNO.success;
    },
    args_get(pointers: number, text: number) {
      return host.process.writeArguments(host.memory(), pointers, text) ? ERRNO.success : ERRNO.invalid;
    },
    environ_sizes_get(countAddress: number, sizeAddress: number) {
      host.memory().writeUInt32LE(0, countAddress);
      host.memory().writeUInt32LE(0, sizeAddress);
      return ERRNO.success;
    },
    environ_get: () => ERRNO.success,
    clock_time_get(_clock: number, _precision: bigint, address: number) {
      host.memory().writeBigUInt64LE(0n, address);
      return ERRNO.success;
    },
    random_get(address: number, length: number) {
      host.memory().fill(0x5a, address, address + length);
      return ERRNO.success;
    },
    poll_oneoff: () => ERRNO.invalid,
    proc_exit(status: number) {
      throw new ProcessExit(status);
    },
  };
}

function descriptorCalls(host: WasiHost): SystemCalls {
  const isOpen = (fd: number) => fd < ROOT || host.process.descriptors.has(fd);

  function read(fd: number, vectors: number, count: number, offset: bigint | null, totalAddress: number): number {
    const open = host.process.descriptors.get(fd);
    if (!open) return ERRNO.badFile;
    if (!open.file.bytes) return ERRNO.isFolder;
    const start = offset === null ? open.position : Number(offset);
    let position = start;
    for (const target of ioVectors(host.memory(), vectors, count)) {
      const chunk = open.file.bytes.subarray(position, position + target.length);
      target.set(chunk);
      position += chunk.length;
    }
    if (offset === null) open.position = position;
    host.memory().writeUInt32LE(position - start, totalAddress);
    return ERRNO.success;
  }

  return {
    fd_read: (fd: number, vectors: number, count: number, total: number) => read(fd, vectors, count, null, total),
    fd_pread: read,
    fd_write(fd: number, vectors: number, count: number, totalAddress: number) {
      if (fd !== STDOUT && fd !== STDERR) return ERRNO.badFile;
      const memory = host.memory();
      const output = fd === STDOUT ? host.process.stdout : host.process.stderr;
      const view = host.view();
      let total = 0;
      for (let at = vectors; at < vectors + 8 * count; at += 8) {
        const length = view.getUint32(at + 4, true);
        output.append(memory, view.getUint32(at, true), length);
        total += length;
      }
      view.setUint32(totalAddress, total, true);
      return ERRNO.success;
    },
    fd_seek(fd: number, offset: bigint, whence: number, resultAddress: number) {
      const open = host.process.descriptors.get(fd);
      if (!open?.file.bytes) return ERRNO.invalid;
      open.position = [0, open.position, open.file.bytes.length][whence] + Number(offset);
      host.memory().writeBigInt64LE(BigInt(open.position), resultAddress);
      return ERRNO.success;
    },
    fd_close: (fd: number) => (fd < ROOT || host.process.descriptors.delete(fd) ? ERRNO.success : ERRNO.badFile),
    fd_fdstat_get(fd: number, address: number) {
      if (!isOpen(fd)) return ERRNO.badFile;
      const open = host.process.descriptors.get(fd);
      const memory = host.memory();
      memory.fill(0, address, address + 8).fill(0xff, address + 8, address + 24);
      memory[address] = open ? fileType(open.file) : FILE_TYPE.characterDevice;
      return ERRNO.success;
    },
    fd_filestat_get: (fd: number, address: number) =>
      isOpen(fd) ? writeStat(host.memory(), address, host.process.descriptors.get(fd)?.file) : ERRNO.badFile,
    fd_readdir(_fd: number, _buffer: number, _length: number, _cookie: bigint, usedAddress: number) {
      host.memory().writeUInt32LE(0, usedAddress);
      return ERRNO.success;
    },
    // The one folder that is open from the start is "/".
    fd_prestat_get(fd: number, address: number) {
      if (fd !== ROOT) return ERRNO.badFile;
      host.memory().writeUInt32LE(0, address);
      host.memory().writeUInt32LE(1, address + 4);
      return ERRNO.success;
    },
    fd_prestat_dir_name(_fd: number, address: number) {
      host.memory().write('/', address);
      return ERRNO.success;
    },
  };
}

function pathCalls(host: WasiHost): SystemCalls {
  const find = (path: number, length: number) =>
    host.process.files(`/${host.memory().toString('utf8', path, path + length)}`);

  return {
    path_filestat_get(_fd: number, _flags: number, path: number, length: number, address: number) {
      const file = find(path, length);
      return file ? writeStat(host.memory(), address, file) : ERRNO.noEntry;
    },
    path_open(_fd: number, _lookup: number, path: number, length: number, flags: number, ...rest: number[]) {
      if (flags & (OPEN_FLAG.create | OPEN_FLAG.truncate)) return ERRNO.readOnly;
      const file = find(path, length);
      if (!file) return ERRNO.noEntry;
      if (flags & OPEN_FLAG.folder && file.bytes) return ERRNO.notFolder;
      const fd = host.process.nextDescriptor++;
      host.process.descriptors.set(fd, { file, position: 0 });
      host.memory().writeUInt32LE(fd, rest.at(-1)!);
      return ERRNO.success;
    },
    // The host follows symbolic links, so the guest never meets one.
    path_readlink: () => ERRNO.invalid,
    ...Object.fromEntries(MUTATING_CALLS.map((name) => [name, () => ERRNO.readOnly])),
  };
}

export function wasiImports(host: WasiHost): WebAssembly.Imports {
  return { wasi_snapshot_preview1: { ...processCalls(host), ...descriptorCalls(host), ...pathCalls(host) } };
}
