import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFile } from '../../src/support/package-file.ts';
import { runTool } from '../support/tools.ts';

/** Compiles the stand-in for the kernel driver, once for each version of its source, and returns the library's path. */
export function buildDriver(): string {
  const folder = packageFile('test/vgpu/driver');
  const files = readdirSync(folder).map((name) => join(folder, name));
  const digest = createHash('sha256').update(Buffer.concat(files.map((file) => readFileSync(file))));
  const library = packageFile(`node_modules/.cache/vgpu/${digest.digest('hex').slice(0, 16)}.so`);
  if (existsSync(library)) return library;
  mkdirSync(dirname(library), { recursive: true });
  const unfinished = `${library}.${process.pid}`;
  const flags = ['-O1', '-Wall', '-Werror', '-shared', '-fPIC', '-fvisibility=hidden', '-U_FORTIFY_SOURCE'];
  runTool('gcc', [...flags, '-o', unfinished, ...files.filter((file) => file.endsWith('.c'))]);
  renameSync(unfinished, library);
  return library;
}
