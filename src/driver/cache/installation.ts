import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../support/package-file.ts';
import { digestOfData, digestOfFile } from './digest.ts';

/** Whether this code is the TypeScript source, as under test, rather than the built package. */
export const RUNS_FROM_SOURCE: boolean = import.meta.url.endsWith('.ts');

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

function digestsIn(folder: string): (string | null)[] {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => !name.endsWith('.d.ts'));
  return names.sort().map((name) => digestOfFile(join(folder, name)));
}

let identity: string | undefined;

/** Names this compiler in cache keys. A version number would not do: two installs from git share one. */
export function compilerIdentity(): string {
  const folders = RUNS_FROM_SOURCE ? ['src', 'dist'] : ['dist'];
  identity ??= digestOfData([packageVersion(), folders.map((folder) => digestsIn(packageFile(folder)))]);
  return identity;
}
