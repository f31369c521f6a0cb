import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { BuildInputs } from '../driver/build-error.ts';
import { ambientDeclarations } from '../output/ambient-declarations.ts';
import { GENERATED_NOTICE } from '../output/js-syntax.ts';
import { decodeText } from '../support/decode-text.ts';
import { badInput, type Diagnostic, diagnosticAt } from '../support/errors.ts';
import { writeFileIfChanged } from '../support/write-file.ts';
import type { CompiledImport } from './compile-import.ts';
import { type ImportRequest, requestKey } from './request.ts';
import { ImportScanner, SCRIPT_FILE } from './scan/import-scanner.ts';

/** Its inputs leave out the project's own scripts. */
export interface TypesReport extends BuildInputs {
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
  #scanner: ImportScanner;
  readonly #compiled = new Map<string, CompiledImport>();

  constructor(root: string, compile: (request: ImportRequest) => Promise<CompiledImport>) {
    this.#root = root;
    this.#compile = compile;
    this.#scanner = new ImportScanner(root);
  }

  /** Forgets all that was read, and takes the given results in place of compiling again. */
  reset(known: Iterable<CompiledImport> = []): void {
    this.#scanner = new ImportScanner(this.#root);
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
    if (!SCRIPT_FILE.test(path)) return stale.length > 0 || /\.(?:cl|spv|CL|SPV)$|[jt]sconfig.*\.json$/.test(path);
    return this.#scanner.invalidate(path);
  }

  async write(file: string): Promise<TypesReport> {
    const { imports: found, followed } = this.#scanner.scan();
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
    const dependencies = [...followed, ...results.flatMap((result) => result.dependencies)];
    const missing = results.flatMap((result) => result.missing);
    return { file, count: requests.size, changed, warnings, unresolved, errors, dependencies, missing };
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
  const text = existsSync(file) ? decodeText(readFileSync(file)).trimStart() : '';
  if (text === '' || text.startsWith(GENERATED_NOTICE)) return text;
  throw badInput("this file was not generated, so it is left alone; set 'dts' to another", {
    file,
    line: 0,
    column: 0,
  });
}
