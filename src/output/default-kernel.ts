import { parse } from 'node:path';

/** The kernel that a module exports by default: the `entry`, else the only one, else the one named like the file. */
export function defaultKernelName(names: string[], file: string, entry?: string): string | undefined {
  if (entry !== undefined) return entry;
  return names.length === 1 ? names[0] : names.find((name) => name === parse(file).name);
}
