/**
 * Clang in WebAssembly sees one POSIX tree. A Windows drive is a folder of the root, and the characters that clang's
 * command line or its log would take for syntax are moved to Unicode's private use area.
 */

import nodePath, { type PlatformPath } from 'node:path';

const PRIVATE_USE = 0xf000;

export function toGuestPath(hostPath: string, { sep }: PlatformPath = nodePath): string {
  const path = hostPath
    .replaceAll(sep, '/')
    .replace(/^\/\//, '/\\/')
    .replace(/["\\=?:\t\n\r]/g, (character) => String.fromCharCode(PRIVATE_USE + character.charCodeAt(0)));
  return path.startsWith('/') ? path : `/${path}`;
}

/** A backslash, which can only come from an `#include`, is a separator on every host. */
export function toHostPath(guestPath: string, { sep }: PlatformPath = nodePath): string {
  const path = guestPath
    .replaceAll('\\', '/')
    .replace(/[\uf000-\uf07f]/g, (character) => String.fromCharCode(character.charCodeAt(0) - PRIVATE_USE));
  if (sep === '/') return path;
  // Clang takes `#include "C:/a.h"` for a relative path, and puts a folder before it.
  return path
    .replace(/^.*\/(?=[a-z]:(\/|$))/i, '')
    .replace(/^[a-z]:$/i, '$&/')
    .replace(/^\/\\\//, '//')
    .replaceAll('/', sep);
}
