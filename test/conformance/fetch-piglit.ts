import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unpackDebianPackage } from '../support/debian-package.ts';

const FOLDERS = ['tests/cl/program', 'generated_tests/cl'];

/** Unpacks the OpenCL program tests of Debian's `piglit` into `folder`, unless they are there. */
export const fetchPiglit = (folder) => unpackDebianPackage('piglit', folder, 'usr/lib/*/piglit', FOLDERS);

/** The test files, as sorted paths from `folder`. */
export function listTestFiles(folder) {
  const paths = FOLDERS.flatMap((each) =>
    readdirSync(join(folder, each), { recursive: true }).map((path) => join(each, path)),
  );
  return paths.filter((path) => /\.(cl|program_test)$/.test(path)).sort();
}
