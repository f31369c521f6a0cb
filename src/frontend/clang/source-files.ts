import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from '../../support/decode-text.ts';
import { badInput } from '../../support/errors.ts';
import { checkLimit } from '../../support/limits.ts';

export interface SourceFile {
  /** As clang should see them; null for a folder. */
  readonly bytes: Uint8Array | null;
  /** The same under every name of the file, which `#pragma once` relies on. */
  readonly identity: number;
  /** Whether `bytes` differ from what is on the disk. */
  readonly isTranscoded: boolean;
}

/** What a compile looked at. Paths are absolute. */
export interface FileTrace {
  /** The files that were read, the inputs first. */
  dependencies: string[];
  /** The files and folders that were looked for and not found. Creating one may change the result. */
  missing: string[];
  /** For each dependency, the SHA-256 of the bytes that were read, in hexadecimal. */
  digests: Record<string, string>;
}

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'ERR_INVALID_ARG_VALUE']);

const wholeFile = (file: string) => ({ file, line: 0, column: 0 });

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The host's files for one compile. Each is read once, so every run of clang sees the same text. */
export class SourceFiles {
  private readonly found = new Map<string, SourceFile | undefined>();
  private readonly byRealPath = new Map<string, SourceFile & { digest: string }>();
  private readonly digests = new Map<string, string>();
  private readonly missing = new Set<string>();
  private readonly roots: string[] | undefined;
  private readonly inputs: Set<string>;
  private totalBytes = 0;

  /** With `readableRoot`, nothing outside that folder exists, apart from the inputs themselves. */
  constructor(inputs: string[], readableRoot?: string) {
    this.roots = readableRoot === undefined ? undefined : [resolve(readableRoot), realpathSync.native(readableRoot)];
    this.inputs = new Set(inputs.flatMap((input) => [input, dirname(input)]));
  }

  /** One file that stands in for what is on the disk. */
  static inMemory(path: string, bytes: Uint8Array): SourceFiles {
    const files = new SourceFiles([path]);
    files.found.set(path, { bytes, identity: 0xffff_fffe, isTranscoded: true });
    return files;
  }

  get trace(): FileTrace {
    return {
      dependencies: [...this.digests.keys()],
      missing: [...this.missing],
      digests: Object.fromEntries(this.digests),
    };
  }

  /** The bytes of a file that must exist. */
  read(path: string): Uint8Array {
    const file = this.find(path);
    if (!file?.bytes)
      throw badInput(`cannot read the file: ${file ? 'it is a folder' : 'it does not exist'}`, wholeFile(path));
    return file.bytes;
  }

  find(path: string): SourceFile | undefined {
    if (!this.found.has(path)) this.found.set(path, this.lookUp(path));
    return this.found.get(path);
  }

  private isReadable(path: string): boolean {
    return !this.roots || this.roots.some((root) => isInside(root, path));
  }

  private lookUp(path: string): SourceFile | undefined {
    const normal = resolve(path);
    const isInput = this.inputs.has(normal);
    if (!isInput && !this.isReadable(normal)) return undefined;
    try {
      // After a linked folder, ".." leads elsewhere than it seems to. A confined compile stays with how it seems.
      const real = realpathSync.native(this.roots ? normal : path);
      if (!isInput && !this.isReadable(real)) return undefined;
      const stats = statSync(real);
      // Reading a device or a pipe might never end.
      if (!stats.isFile() && !stats.isDirectory()) return undefined;
      const file = this.byRealPath.get(real) ?? this.load(real, stats);
      if (file.bytes) for (const name of watchedNames(path, real)) this.digests.set(name, file.digest);
      return file;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (!code) throw error;
      if (!ABSENT.has(code)) throw badInput(`cannot read the file: ${code}`, wholeFile(normal));
      this.missing.add(this.roots ? normal : awaitedName(path));
      return undefined;
    }
  }

  private load(real: string, stats: Stats): SourceFile & { digest: string } {
    let file = {
      bytes: null as Uint8Array | null,
      identity: this.byRealPath.size + 1,
      isTranscoded: false,
      digest: '',
    };
    if (stats.isFile()) {
      this.totalBytes += stats.size;
      checkLimit('sourceBytes', this.totalBytes, wholeFile(real));
      const raw = readFileSync(real);
      // Clang reads CRLF, and Latin-1 in comments, by itself.
      const isTranscoded = getBOMEncoding(raw) !== null;
      const bytes = isTranscoded ? Buffer.from(decodeText(raw)) : raw;
      file = { ...file, bytes, isTranscoded, digest: createHash('sha256').update(raw).digest('hex') };
    }
    this.byRealPath.set(real, file);
    return file;
  }
}

/** The names under which a change to a file shows: the one that was used, and for a link also its target. */
function watchedNames(path: string, real: string): string[] {
  const normal = resolve(path);
  const leadsThere =
    normal === path || (lstatSync(normal, { throwIfNoEntry: false }) && realpathSync.native(normal) === real);
  if (!leadsThere) return [real];
  return lstatSync(normal).isSymbolicLink() ? [normal, real] : [normal];
}

/** The name under which a missing file would appear. After a linked folder, ".." leads elsewhere than it seems to. */
function awaitedName(path: string): string {
  const at = path.lastIndexOf(`${sep}..${sep}`);
  if (at < 0) return resolve(path);
  const parent = path.slice(0, at + 3);
  if (!existsSync(parent)) return awaitedName(path.slice(0, at));
  const real = realpathSync.native(parent);
  const isAsItSeems = existsSync(resolve(parent)) && realpathSync.native(resolve(parent)) === real;
  return isAsItSeems ? resolve(path) : resolve(real, path.slice(at + 4));
}
