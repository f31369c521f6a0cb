import { isBuiltin } from 'node:module';
import { dirname, join, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { type ImportRequest, parseRequest } from '../request.ts';
import { scriptImports } from './script-imports.ts';
import { SpecifierResolver } from './specifier-resolver.ts';

export const SCRIPT_FILE: RegExp = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const DECLARATION_FILE = /\.d\.[cm]?ts$/;
/** These import no kernel, and may be links to a checkout of this package. */
const OWN_PACKAGE = /^unplugin-clc(?:\/|$)/;

export interface FoundImport {
  script: string;
  specifier: string;
  /** Absent when only a bundler could resolve the specifier, if anything can. */
  request?: ImportRequest;
}

export interface Scan {
  imports: FoundImport[];
  /** The scripts that are not the project's own: those of sibling packages and shared folders. */
  followed: string[];
}

/** A folder with a `package.json` of its own is another project. */
function scriptFiles(root: string): string[] {
  const ignore = ['**/{node_modules,dist,coverage}/**'];
  const options = { cwd: root, ignore, followSymbolicLinks: false, expandDirectories: false };
  const files = globSync(['**/*.{js,jsx,ts,tsx,mjs,mts,cjs,cts,vue,svelte,astro}', '*/**/package.json'], options);
  const others = files.filter((file) => file.endsWith('.json')).map((file) => `${dirname(file)}/`);
  return files
    .filter((file) => !DECLARATION_FILE.test(file) && !others.some((folder) => file.startsWith(folder)))
    .map((file) => resolve(root, file))
    .sort();
}

const stemOf = (path: string): string => path.replace(SCRIPT_FILE, '');

/**
 * Finds kernel imports without a bundler: in a project's own scripts, and in all that these import from the rest of
 * the workspace, since the project's `tsc` reads those too. Installed packages bring their own types.
 */
export class ImportScanner {
  readonly #root: string;
  #ownScripts: string[] | undefined;
  readonly #specifiersByScript = new Map<string, string[]>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Reads a script again. Says whether a scan may find something else now. */
  invalidate(script: string): boolean {
    const before = this.#specifiersByScript.get(script);
    if (!before && DECLARATION_FILE.test(script)) return false;
    if (!before) this.#ownScripts = undefined;
    this.#specifiersByScript.delete(script);
    return String(before ?? []) !== String(scriptImports(script));
  }

  scan(): Scan {
    this.#ownScripts ??= scriptFiles(this.#root);
    const own = new Set(this.#ownScripts);
    const ownStems = new Set(this.#ownScripts.map(stemOf));
    const isOwn = (path: string): boolean => ownStems.has(stemOf(path)) || ownStems.has(join(path, 'index'));
    const resolver = new SpecifierResolver(this.#root);
    const scripts = new Set(own);
    const imports: FoundImport[] = [];
    for (const script of scripts) {
      for (const specifier of this.#specifiersOf(script)) {
        const request = parseRequest(specifier);
        if (request) {
          const file = resolver.kernelFile(request.file, script);
          imports.push({ script, specifier, request: file === undefined ? undefined : { ...request, file } });
        } else if (mayLeadToKernel(specifier) && !resolver.paths(specifier, script).some(isOwn)) {
          const file = resolver.module(specifier, script, own.has(script) ? this.#root : dirname(script));
          if (file && SCRIPT_FILE.test(file) && !file.split(sep).includes('node_modules')) scripts.add(file);
        }
      }
    }
    return { imports, followed: [...scripts].slice(own.size) };
  }

  #specifiersOf(script: string): string[] {
    const specifiers = this.#specifiersByScript.get(script) ?? scriptImports(script);
    this.#specifiersByScript.set(script, specifiers);
    return specifiers;
  }
}

function mayLeadToKernel(specifier: string): boolean {
  return !isBuiltin(specifier) && !OWN_PACKAGE.test(specifier);
}
