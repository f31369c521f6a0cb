import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { valuedOption } from '../../frontend/valued-options.ts';

/** Windows separators are understood everywhere, as paths are written down in files that teams share. */
export function absolutePath(path: string, folder: string = process.cwd()): string {
  const literal = resolve(folder, path);
  return path.includes('\\') && !existsSync(literal) ? resolve(folder, path.replaceAll('\\', '/')) : literal;
}

/** `path` as seen from `folder`, spelled the same on every system. */
export function portablePath(folder: string, path: string): string {
  return relative(folder, resolve(folder, path)).replaceAll(sep, '/') || '.';
}

/** `flags` with each path that they name passed through `map`. */
export function mapFlagPaths(flags: readonly string[], map: (path: string) => string): string[] {
  const mapped: string[] = [];
  for (let i = 0; i < flags.length; i++) {
    const flag = flags[i];
    const valued = valuedOption(flag);
    const path = valued?.takesPath && (valued.joined || flags[++i]);
    mapped.push(...(path ? [valued.option, map(path)] : [flag]));
  }
  return mapped;
}

export function pathsInFlags(flags: readonly string[]): string[] {
  const paths: string[] = [];
  mapFlagPaths(flags, (path) => {
    paths.push(path);
    return path;
  });
  return paths;
}
