import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/support/package-file.ts';
import { unpackDebianPackage } from './debian-package.ts';

export const UFO_FOLDER = packageFile('node_modules/.cache/ufo');

/** The sources of Debian's `ufo-filters-data`, which is downloaded if need be. */
export function ufoFiles() {
  unpackDebianPackage('ufo-filters-data', UFO_FOLDER, 'usr/share/ufo');
  return readdirSync(UFO_FOLDER)
    .filter((name) => name.endsWith('.cl'))
    .map((name) => join(UFO_FOLDER, name));
}
