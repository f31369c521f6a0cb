import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Unpacks part of a Debian package into `folder`, unless that exists. Nothing is installed. `root` is the package's
 * folder that becomes `folder`, and may hold a `*`; `parts` are the folders of `root` that are wanted.
 */
export function unpackDebianPackage(name, folder, root, parts = ['']) {
  if (parts.every((part) => existsSync(join(folder, part)))) return;
  if (existsSync(folder)) throw new Error(`${folder} exists, but does not hold ${parts.join(' and ')}`);
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  const run = (command, ...args) => execFileSync(command, args, { cwd: work, stdio: ['ignore', 'inherit', 'inherit'] });
  try {
    run('apt-get', 'download', name);
    const [archive] = readdirSync(work);
    mkdirSync(join(work, 'unpacked'));
    // A package may hold gigabytes, so it goes through a pipe.
    const unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x -C unpacked --wildcards "$@"';
    const patterns = parts.map((part) => `./${join(root, part)}/*`);
    run('sh', '-c', unpack, archive, `--strip-components=${root.split('/').length + 1}`, ...patterns);
    renameSync(join(work, 'unpacked'), folder);
  } catch (cause) {
    throw new Error(`could not get Debian's ${name}; run \`apt-get update\`, or unpack it into ${folder}`, { cause });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
