import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { ambientDeclarations } from '../output/ambient-declarations.ts';
import { GENERATED_NOTICE } from '../output/js-syntax.ts';
import { badInput, type Diagnostic, diagnosticAt } from '../support/errors.ts';
import { writeFileIfChanged } from '../support/write-file.ts';
import type { CompiledImport } from './compile-import.ts';
import { type ImportRequest, requestKey } from './request.ts';
import { kernelSpecifiers, SCRIPT_FILE, scriptFiles, specifierResolver } from './scan-imports.ts';

export interface TypesReport {
  file: string;
  /** How many kernel imports were found. */
  count: number;
  changed: boolean;
  warnings: Diagnostic[];
  /** Imports that only a bundler could resolve, if anything can. They get no types. */
  unresolved: Diagnostic[];
  /** Why imports do not compile. */
  errors: Diagnostic[];
}

/**
 * Keeps the types file of a project. Imports come from a scan of its scripts and not from a bundler's graph,
 * so a dev server, a build, a test run and `clc types` all write the same file.
 */
export class ImportTypes {
  readonly #root: string;
  readonly #compile: (request: ImportRequest) => Promise<CompiledImport>;
  #scripts: string[] | undefined;
  readonly #specifiersByScript = new Map<string, string[]>();
  readonly #compiled = new Map<string, CompiledImport>();

  constructor(root: string, compile: (request: ImportRequest) => Promise<CompiledImport>) {
    this.#root = root;
    this.#compile = compile;
  }

  /** Forgets all that was read, and takes the given results in place of compiling again. */
  reset(known: Iterable<CompiledImport> = []): void {
    this.#scripts = undefined;
    this.#specifiersByScript.clear();
    this.#compiled.clear();
    for (const compiled of known) this.#compiled.set(requestKey(compiled.request), compiled);
  }

  /** Forgets what came from a file that has changed. Says whether the types may be different now. */
  invalidate(path: string): boolean {
    const stale = [...this.#compiled].filter(
      ([, { dependencies, missing }]) =>
        dependencies.includes(path) || missing.some((absent) => path.startsWith(absent)),
    );
    for (const [key] of stale) this.#compiled.delete(key);
    if (!SCRIPT_FILE.test(path)) return stale.length > 0 || /\.(?:cl|spv)$|[jt]sconfig.*\.json$/.test(path);
    if (!this.#specifiersByScript.has(path)) this.#scripts = undefined;
    const before = this.#specifiersByScript.get(path) ?? [];
    this.#specifiersByScript.delete(path);
    return before.length > 0 || kernelSpecifiers(path).length > 0;
  }

  async write(file: string): Promise<TypesReport> {
    const resolve = specifierResolver(this.#root);
    this.#scripts ??= scriptFiles(this.#root);
    const found = this.#scripts.flatMap((script) =>
      this.#specifiersOf(script).map((specifier) => ({ script, specifier, request: resolve(specifier, script) })),
    );
    const requests = new Map(found.flatMap(({ request }) => (request ? [[requestKey(request), request]] : [])));
    const results = await Promise.all([...requests].map(([key, request]) => this.#compileOnce(key, request)));

    const { text, ambiguous } = ambientDeclarations(
      found.flatMap(({ specifier, request }) =>
        request ? { specifier, types: this.#compiled.get(requestKey(request))!.types } : [],
      ),
      previousText(file),
    );
    const unresolved = found
      .filter(({ request }) => !request)
      .map(({ script, specifier }) => diagnosticAt({ file: script, line: 0, column: 0 }, `cannot find '${specifier}'`));
    const warnings = ambiguous.map((specifier) => {
      const files = found.flatMap((use) => (use.specifier === specifier && use.request ? use.request.file : []));
      return diagnosticAt(null, this.#ambiguityMessage(specifier, files));
    });
    const changed = (requests.size > 0 || existsSync(file)) && writeFileIfChanged(file, text);
    const errors = results.flatMap((result) => result.errors);
    return { file, count: requests.size, changed, warnings, unresolved, errors };
  }

  #specifiersOf(script: string): string[] {
    const specifiers = this.#specifiersByScript.get(script) ?? kernelSpecifiers(script);
    this.#specifiersByScript.set(script, specifiers);
    return specifiers;
  }

  async #compileOnce(key: string, request: ImportRequest): Promise<CompiledImport> {
    const compiled = this.#compiled.get(key) ?? (await this.#compile(request));
    this.#compiled.set(key, compiled);
    return compiled;
  }

  #ambiguityMessage(specifier: string, files: string[]): string {
    const names = [...new Set(files)].map((file) => relative(this.#root, file)).join(' and ');
    return `'${specifier}' stands for ${names}, so its type is their union; name the folder in the import to tell them apart`;
  }
}

function previousText(file: string): string {
  const text = existsSync(file) ? readFileSync(file, 'utf8').trimStart() : '';
  if (text === '' || text.startsWith(GENERATED_NOTICE)) return text;
  throw badInput("this file was not generated, so it is left alone; set 'dts' to another", {
    file,
    line: 0,
    column: 0,
  });
}
