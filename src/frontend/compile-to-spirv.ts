/** OpenCL C to SPIR-V. The result is the same for every platform and holds every kernel, so one run serves them all. */
import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { Clang, ClangJob, ClangOutput } from '../clang/clang.ts';
import { nativeClang } from '../clang/native-clang.ts';
import { parseLog } from '../clang/parse-log.ts';
import { type FileTrace, SourceFiles } from '../clang/source-files.ts';
import { wasmClang } from '../clang/wasm-clang.ts';
import { readLlvm } from '../llvm/read-llvm.ts';
import { llvmToSpirv } from '../llvm-to-spirv/llvm-to-spirv.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { badInput, CompileError, type Diagnostic } from '../support/errors.ts';
import { type LimitName, limitReached } from '../support/limits.ts';
import { layoutsFromDebugInfo, layoutsFromTypeNames } from './argument-layouts.ts';
import {
  builtinDeclarations,
  hiddenBuiltins,
  mayHideBuiltins,
  missingFeatureFunctions,
} from './builtin-declarations.ts';
import { DESCRIBING_OPTIONS, optimizingOptions, PREPROCESSING_OPTIONS } from './code-options.ts';
import { intelSubGroupDeclarations, languageOptions, prelude } from './language.ts';
import { type Flags, parseFlags } from './parse-flags.ts';

export interface FrontendOptions {
  /** Joined in order. */
  files: readonly string[];
  /** Clang's. */
  flags?: readonly string[];
  fp64?: boolean;
  /** The version when no flag gives one, such as `CL1.2`. The default is `CL3.0`. */
  defaultStd?: string;
  /** For a NIR library: exports plain `inline` functions too, and leaves optimising to Mesa. */
  library?: boolean;
  /** A native clang in place of the one in WebAssembly: a path, a command, or `clang-wasm` for that npm package. */
  clang?: string;
  /** A folder outside which nothing can be included, even through a link. */
  readableRoot?: string;
}

export interface FrontendResult extends FileTrace {
  /** Its `file` is the first input, and its source names are relative to that file's folder. */
  module: SpirvModule;
  llvm: string;
  warnings: Diagnostic[];
}

/** A failed compile, with the files whose change might cure it. */
export class FrontendError extends CompileError implements FileTrace {
  readonly dependencies: string[];
  readonly missing: string[];
  readonly digests: Record<string, string>;

  constructor(diagnostics: Diagnostic[], trace: FileTrace) {
    super(diagnostics);
    this.dependencies = trace.dependencies;
    this.missing = trace.missing;
    this.digests = trace.digests;
  }
}

const NEEDS_FP64 = /'(?:__\w+ |const )*(?:(?:as_|convert_|atomic_)?double\w*)'|cl_khr_fp64|__opencl_c_fp64/;

const LIMIT_MESSAGES: [string, LimitName][] = [
  ['#include nested too deeply', 'includeDepth'],
  ['bracket nesting level exceeded', 'nestingDepth'],
];

/** Puts clang's words in our terms where they leave the user guessing. */
function explain(diagnostic: Diagnostic, fp64: boolean): Diagnostic {
  const { message } = diagnostic;
  const [, limit] = LIMIT_MESSAGES.find(([start]) => message.startsWith(start)) ?? [];
  if (limit) return limitReached(limit, diagnostic).diagnostics[0];
  if (fp64 || !NEEDS_FP64.test(message)) return diagnostic;
  const hint = '; doubles are opt-in: set the fp64 option (?fp64 on an import, --fp64 on the command line)';
  return { ...diagnostic, message: message.replace(/$/m, hint) };
}

/** A linked input finds headers beside its target too. */
function linkedFolders(inputs: string[]): ClangJob['pathOptions'] {
  const folders = inputs.map((input) => [realpathSync(dirname(input)), dirname(realpathSync(input))]);
  return folders.filter(([own, target]) => own !== target).map(([, target]) => ['-iquote', target]);
}

class Frontend {
  private readonly clang: Clang;
  private readonly fp64: boolean;
  private readonly flags: Flags;
  private readonly job: Omit<ClangJob, 'options' | 'prelude'>;
  /** The inputs and the flags, as written. */
  private readonly source: string;

  constructor(clang: Clang, inputs: string[], files: SourceFiles, options: FrontendOptions) {
    const texts = inputs.map((input) => Buffer.from(files.read(input)).toString('latin1'));
    this.clang = clang;
    this.fp64 = options.fp64 ?? false;
    this.flags = parseFlags(options.flags ?? [], options.defaultStd ?? 'CL3.0');
    this.source = [...texts, ...(options.flags ?? [])].join('\n');
    this.job = { inputs, files, pathOptions: [...this.flags.pathOptions, ...linkedFolders(inputs)] };
  }

  private runClang(codeOptions: string[], declarations: string): Promise<ClangOutput> {
    const options = [...codeOptions, ...languageOptions(this.flags.version, this.fp64), ...this.flags.options];
    return this.clang.run({ ...this.job, options, prelude: prelude(declarations) });
  }

  /** What the source needs beyond clang's own declarations. Declaring all that it might need is slow. */
  private async neededDeclarations(): Promise<{ declarations: string; overloadedBuiltins: Set<string> }> {
    const mayHide = mayHideBuiltins(this.source);
    const text = mayHide ? (await this.runClang(PREPROCESSING_OPTIONS, '')).text : this.source;
    const overloadedBuiltins = mayHide ? hiddenBuiltins(text) : new Set<string>();
    const declarations = [
      builtinDeclarations(new Set([...overloadedBuiltins, ...missingFeatureFunctions(text)])),
      text.includes('intel_sub_group') ? intelSubGroupDeclarations(this.fp64) : '',
    ].join('\n');
    return { declarations, overloadedBuiltins };
  }

  private async run(codeOptions: string[], declarations: string): Promise<{ llvm: string; warnings: Diagnostic[] }> {
    const { clang, fp64 } = this;
    const { succeeded, text: llvm, log } = await this.runClang(codeOptions, declarations);
    const { errors, warnings } = parseLog(log, clang.hostPath);
    if (errors.length > 0) throw new CompileError(errors.map((error) => explain(error, fp64)));
    if (!succeeded) throw badInput(`clang failed: ${log.trim()}`, { file: this.job.inputs[0], line: 0, column: 0 });
    return { llvm, warnings: warnings.map((warning) => explain(warning, fp64)) };
  }

  private sourceName(path: string): string {
    const file = this.clang.hostPath(path);
    return isAbsolute(file) ? relative(dirname(this.job.inputs[0]), file).replaceAll(sep, '/') : file;
  }

  async compile(library: boolean): Promise<FrontendResult> {
    const { declarations, overloadedBuiltins } = await this.neededDeclarations();
    const { llvm, warnings } = await this.run(optimizingOptions(this.clang.canDisablePasses, library), declarations);
    const ir = readLlvm(llvm);
    // Full debug information slows the optimiser, so it gets a run of its own, and only when a struct needs it.
    const argumentLayouts =
      layoutsFromTypeNames(ir) ??
      layoutsFromDebugInfo(readLlvm((await this.run(DESCRIBING_OPTIONS, declarations)).llvm));
    const { allowsContraction, correctlyRoundedDivideSqrt } = this.flags;
    const fileName = (path: string) => this.sourceName(path);
    const module = llvmToSpirv(ir, {
      fileName,
      argumentLayouts,
      overloadedBuiltins,
      allowsContraction,
      correctlyRoundedDivideSqrt,
    });
    return { module: { ...module, file: this.job.inputs[0] }, llvm, warnings, ...this.job.files.trace };
  }
}

function chooseClang({ clang, readableRoot }: FrontendOptions): Clang {
  if (clang === undefined) return wasmClang;
  if (readableRoot !== undefined) throw badInput('a native clang cannot be confined to one folder');
  return nativeClang(clang);
}

export async function compileToSpirv(options: FrontendOptions): Promise<FrontendResult> {
  const inputs = options.files.map((file) => resolve(file));
  const files = new SourceFiles(inputs, options.readableRoot);
  try {
    if (inputs.length === 0) throw badInput('no input files');
    return await new Frontend(chooseClang(options), inputs, files, options).compile(options.library ?? false);
  } catch (error) {
    throw error instanceof CompileError ? new FrontendError(error.diagnostics, files.trace) : error;
  }
}
