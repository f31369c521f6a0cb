import fs, { existsSync, readdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { ifReadable } from './if-readable.ts';

/** Both libraries load on first use, as many a project imports only its own files, by relative paths. */
const load = createRequire(import.meta.url);

const SOURCES = ['.ts', '.tsx', '.d.ts'];

/** Finds files as TypeScript does, but takes code where a package has no types. */
function createResolve(): (folder: string, specifier: string) => string | false {
  const { create, CachedInputFileSystem }: typeof import('enhanced-resolve') = load('enhanced-resolve');
  return create.sync({
    fileSystem: new CachedInputFileSystem(fs, Infinity),
    conditionNames: ['source', 'types', 'import', 'require', 'node'],
    mainFields: ['types', 'module', 'main'],
    extensions: [...SOURCES, '.js', '.jsx'],
    extensionAlias: {
      '.js': [...SOURCES, '.js'],
      '.jsx': ['.tsx', '.jsx'],
      '.mjs': ['.mts', '.d.mts', '.mjs'],
      '.cjs': ['.cts', '.d.cts', '.cjs'],
    },
  });
}

function pathsMatchers(root: string): ((specifier: string) => string[])[] {
  const { createPathsMatcher, parseTsconfig }: typeof import('get-tsconfig') = load('get-tsconfig');
  return (ifReadable(() => readdirSync(root)) ?? [])
    .filter((name) => /^[jt]sconfig.*\.json$/.test(name))
    .map((name) => join(root, name))
    .flatMap((path) => ifReadable(() => createPathsMatcher({ path, config: parseTsconfig(path) })) ?? []);
}

/** Resolves relative paths, paths from the root, the `paths` of the root's tsconfig files, and packages. For one scan. */
export class SpecifierResolver {
  readonly #root: string;
  #matchers: ReturnType<typeof pathsMatchers> | undefined;
  #resolve: ReturnType<typeof createResolve> | undefined;
  readonly #found = new Map<string, string | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The paths that a specifier may stand for, before a package is looked for. They may lack an extension. */
  paths(specifier: string, importer: string): string[] {
    if (specifier.startsWith('.')) return [resolve(dirname(importer), specifier)];
    if (specifier.startsWith('/')) return [join(this.#root, specifier), specifier];
    this.#matchers ??= pathsMatchers(this.#root);
    return this.#matchers.flatMap((matcher) => matcher(specifier));
  }

  /** The real path of a kernel file. */
  kernelFile(specifier: string, importer: string): string | undefined {
    const path = this.paths(specifier, importer).find(existsSync);
    return path === undefined ? this.#find(dirname(importer), specifier) : realpathSync(path);
  }

  /** The real path of a module. Packages are looked for from `folder`. */
  module(specifier: string, importer: string, folder: string): string | undefined {
    const requests = [...this.paths(specifier, importer), ...(/^[./]/.test(specifier) ? [] : [specifier])];
    return requests.map((request) => this.#find(folder, request)).find(Boolean);
  }

  #find(folder: string, request: string): string | undefined {
    const key = `${folder}\0${request}`;
    this.#resolve ??= createResolve();
    if (!this.#found.has(key)) this.#found.set(key, ifReadable(() => this.#resolve!(folder, request)) || undefined);
    return this.#found.get(key);
  }
}
