/** OpenCL C to SPIR-V. The result is the same for every platform and holds every kernel, so one run serves them all. */

import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { ValueLayout } from '../kernel/kernel.ts';
import type { SpirvModule } from '../spirv/module.ts';
import { badInput, CompileError, type Diagnostic } from '../support/errors.ts';
import { layoutsFromDebugInfo, layoutsFromTypeNames } from './argument-layouts.ts';
import { hiddenBuiltins, mayHideBuiltins, neededDeclarations, speedingDeclarations } from './builtin-declarations.ts';
import type { Clang, ClangJob } from './clang/clang.ts';
import { nativeClang } from './clang/native-clang.ts';
import { type FileTrace, SourceFiles } from './clang/source-files.ts';
import { wasmClang } from './clang/wasm-clang.ts';
import { DESCRIBING_OPTIONS, MESA_CLC_OPTIONS, optimizingOptions, UNOPTIMIZED_OPTIONS } from './code-options.ts';
import { editPreprocessed, editSelfContained } from './edits/edit-unit.ts';
import { mayLoseInlineBodies } from './edits/keep-inline-bodies.ts';
import { adaptForMesa } from './for-mesa/adapt-for-mesa.ts';
import { adoptTwinBodies } from './kernel-twins.ts';
import type { LlvmModule } from './llvm/ir.ts';
import { readLlvm } from './llvm/read-llvm.ts';
import type { AddressBits } from './llvm/types.ts';
import { llvmToSpirv } from './llvm-to-spirv/llvm-to-spirv.ts';
import { parseFlags } from './parse-flags.ts';
import { canHonourRestrict } from './restrict.ts';
import {
  type ClangResult,
  checkMacroGrowth,
  compileUnit,
  preprocess,
  type TranslationUnit,
} from './translation-unit.ts';

export interface FrontendOptions {
  /** Joined in order. */
  files: readonly string[];
  /** Clang's. */
  flags?: readonly string[];
  fp64?: boolean;
  /** Defines the macros of images and program-scope variables, which only some ABIs can express. */
  runtimeFeatures?: boolean;
  /** Defines the macro of the matrix extension. Its functions are always declared. */
  matrixUnit?: boolean;
  /** The version when no flag gives one, such as `CL1.2`. The default is `CL3.0`. */
  defaultStd?: string;
  /** For a NIR library: exports plain `inline` functions too, and leaves optimising to Mesa. */
  library?: boolean;
  /** For a checked build: keeps the source's accesses, and says where each variable is declared. */
  unoptimized?: boolean;
  /** For current Mesa's own tools to read: unoptimised, with bit-fields, and with a name on every parameter. */
  mesaClc?: { addressBits: AddressBits };
  /** Nothing will link to the module, so it may leave out the functions that no kernel uses. */
  kernelsOnly?: boolean;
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
  /** The source names the doubles that it was not given, so it may have left kernels out. */
  missesFp64: boolean;
}

/** A failed compile, with the files whose change might cure it. */
class FrontendError extends CompileError implements FileTrace {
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

const BIT_FIELDS = '__cl_clang_bitfields';

/** A linked input finds headers beside its target too. */
function linkedFolders(inputs: string[]): ClangJob['pathOptions'] {
  const folders = inputs.map((input) => [realpathSync(dirname(input)), dirname(realpathSync(input))]);
  return folders.filter(([own, target]) => own !== target).map(([, target]) => ['-iquote', target]);
}

export function unitFor(inputs: string[], files: SourceFiles, options: FrontendOptions): TranslationUnit {
  const flags = parseFlags(options.flags ?? [], options.defaultStd ?? 'CL3.0');
  flags.pathOptions.push(...linkedFolders(inputs));
  if (options.mesaClc) flags.options.push(`-cl-ext=+${BIT_FIELDS}`);
  if (options.mesaClc?.addressBits === 32) flags.options.push('-triple', 'spir-unknown-unknown');
  if (options.matrixUnit) flags.options.unshift('-Dcl_intel_subgroup_matrix_multiply_accumulate=1');
  return {
    clang: chooseClang(options),
    inputs,
    files,
    flags,
    fp64: options.fp64 ?? false,
    runtimeFeatures: options.runtimeFeatures ?? options.mesaClc !== undefined,
    declarations: '',
    keepsRestrict: false,
  };
}

function codeOptionsFor({ clang }: TranslationUnit, source: string, options: FrontendOptions): string[] {
  if (options.unoptimized) return UNOPTIMIZED_OPTIONS;
  return options.mesaClc
    ? MESA_CLC_OPTIONS
    : optimizingOptions(clang.canDisablePasses, options.library ?? false, source);
}

/** The IR, and the unit that gave it. Whatever goes wrong with the edited source, the whole one has the last word. */
async function generateIr(
  whole: TranslationUnit,
  sources: string[],
  preprocessed: ClangResult | undefined,
  speeding: string,
  options: FrontendOptions,
): Promise<ClangResult & { unit: TranslationUnit }> {
  const codeOptions = codeOptionsFor(whole, preprocessed?.text ?? sources.join('\n'), options);
  const { kernelsOnly = false } = options;
  const edited = preprocessed
    ? editPreprocessed(whole, preprocessed.text, kernelsOnly)
    : editSelfContained(whole, sources);
  const keepsRestrict =
    kernelsOnly && canHonourRestrict(preprocessed?.text ?? [...sources, ...whole.flags.options].join());
  if (edited || keepsRestrict || speeding) {
    const unit = { ...(edited ?? whole), keepsRestrict, declarations: `${whole.declarations}\n${speeding}` };
    try {
      const { text, warnings } = await compileUnit(unit, codeOptions);
      return { unit, text, warnings: [...((edited && preprocessed?.warnings) ?? []), ...warnings] };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
    }
  }
  return { unit: whole, ...(await compileUnit(whole, codeOptions)) };
}

/** Full debug information slows the optimiser, so it gets a run of its own, and only when a struct needs it. */
async function argumentLayouts(ir: LlvmModule, unit: TranslationUnit): Promise<Map<string, ValueLayout[]>> {
  return layoutsFromTypeNames(ir) ?? layoutsFromDebugInfo(readLlvm((await compileUnit(unit, DESCRIBING_OPTIONS)).text));
}

const namesFp64 = (source: Uint8Array): boolean => Buffer.from(source).includes('_fp64');

async function compileInputs(inputs: string[], files: SourceFiles, options: FrontendOptions): Promise<FrontendResult> {
  const texts = inputs.map((input) => Buffer.from(files.read(input)).toString('latin1'));
  const written = [...texts, ...(options.flags ?? [])].join('\n');
  const bare = unitFor(inputs, files, options);
  const isMostlyMacros = await checkMacroGrowth(bare, texts);
  const preprocessed =
    isMostlyMacros || mayHideBuiltins(written) || mayLoseInlineBodies(written)
      ? await preprocess({ ...bare, keepsRestrict: true })
      : undefined;
  const overloadedBuiltins = hiddenBuiltins(preprocessed?.text ?? '');
  const needed = neededDeclarations(preprocessed?.text ?? written, overloadedBuiltins, bare);
  const declarations = options.mesaClc ? `${needed}\n#pragma OPENCL EXTENSION ${BIT_FIELDS} : enable` : needed;
  const speeding = speedingDeclarations(preprocessed?.text ?? written, overloadedBuiltins);
  const whole = { ...bare, declarations };
  const { unit, text: llvm, warnings } = await generateIr(whole, texts, preprocessed, speeding, options);

  warnings.unshift(...bare.flags.warnings.map((message) => ({ file: inputs[0], line: 0, column: 0, message })));

  const ir = readLlvm(llvm);
  if (options.mesaClc) adaptForMesa(ir);
  else if (!options.unoptimized) adoptTwinBodies(ir);
  const module = llvmToSpirv(ir, {
    fileName(path) {
      const file = unit.clang.hostPath(path);
      return isAbsolute(file) ? relative(dirname(inputs[0]), file).replaceAll(sep, '/') : file;
    },
    argumentLayouts: options.mesaClc ? undefined : await argumentLayouts(ir, unit),
    namesAllParameters: options.mesaClc !== undefined,
    overloadedBuiltins,
    keepsAssumptions: !options.mesaClc && /\b__builtin_assume\b/.test(preprocessed?.text ?? written),
    version: unit.flags.version,
    hasUniformGroups: unit.flags.version < 200 || unit.flags.options.includes('-cl-uniform-work-group-size'),
    allowsContraction: unit.flags.allowsContraction,
    correctlyRoundedDivideSqrt: unit.flags.correctlyRoundedDivideSqrt,
  });
  const { trace } = files;
  const missesFp64 = !bare.fp64 && trace.dependencies.some((file) => namesFp64(files.read(file)));
  return { module: { ...module, file: inputs[0] }, llvm, warnings, missesFp64, ...trace };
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
    return await compileInputs(inputs, files, options);
  } catch (error) {
    throw error instanceof CompileError ? new FrontendError(error.diagnostics, files.trace) : error;
  }
}
