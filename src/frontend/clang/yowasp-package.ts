/** The files of `@yowasp/clang`. Its JavaScript is not used: we run its WebAssembly ourselves. */

import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { alignUp } from '../../support/align-up.ts';
import { InternalError } from '../../support/errors.ts';

export function yowaspFile(name: string): string {
  return join(createRequire(import.meta.url).resolve('@yowasp/clang'), '..', '..', name);
}

let version: string | undefined;

export function yowaspVersion(): string {
  version ??= JSON.parse(readFileSync(yowaspFile('package.json'), 'utf8')).version as string;
  return version;
}

const TAR = { blockBytes: 512, nameEnd: 100, sizeStart: 124, sizeEnd: 136 };

/** One of clang's own headers. Only the archive's index blocks are read on the way: the whole is 30 MB. */
export function readClangHeader(name: string): string {
  const archive = openSync(yowaspFile('gen/llvm-resources.tar'), 'r');
  try {
    const header = Buffer.alloc(TAR.blockBytes);
    for (let position = 0; readSync(archive, header, 0, header.length, position) > 0 && header[0] !== 0; ) {
      const size = Number.parseInt(header.toString('latin1', TAR.sizeStart, TAR.sizeEnd), 8);
      position += TAR.blockBytes;
      if (header.toString('latin1', 0, TAR.nameEnd).startsWith(`include/${name}\0`)) {
        const content = Buffer.alloc(size);
        readSync(archive, content, 0, size, position);
        return content.toString();
      }
      position += alignUp(size, TAR.blockBytes);
    }
    throw new InternalError(`@yowasp/clang has no header ${name}`);
  } finally {
    closeSync(archive);
  }
}
