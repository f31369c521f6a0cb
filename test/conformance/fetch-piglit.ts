import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FOLDERS = ['tests/cl/program', 'generated_tests/cl'];

/** Unpacks the OpenCL program tests of Debian's `piglit` into `folder`, unless they are there. Nothing is installed. */
export function fetchPiglit(folder) {
  if (FOLDERS.every((each) => existsSync(join(folder, each)))) return;
  if (existsSync(folder)) throw new Error(`${folder} exists, but does not hold ${FOLDERS.join(' and ')}`);
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  const run = (command, ...args) => execFileSync(command, args, { cwd: work, stdio: ['ignore', 'inherit', 'inherit'] });
  try {
    run('apt-get', 'download', 'piglit');
    const [archive] = readdirSync(work);
    // The whole package is 2 GB, so it goes through a pipe.
    const unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x --wildcards "$@"';
    run('sh', '-c', unpack, archive, ...FOLDERS.map((each) => `*/piglit/${each}/*`));
    const [architecture] = readdirSync(join(work, 'usr/lib'));
    renameSync(join(work, 'usr/lib', architecture, 'piglit'), folder);
  } catch (cause) {
    throw new Error("could not get Debian's piglit; run `apt-get update`, or pass --piglit FOLDER", { cause });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** The test files, as sorted paths from `folder`. */
export function listTestFiles(folder) {
  const paths = FOLDERS.flatMap((each) =>
    readdirSync(join(folder, each), { recursive: true }).map((path) => join(each, path)),
  );
  return paths.filter((path) => /\.(cl|program_test)$/.test(path)).sort();
}
