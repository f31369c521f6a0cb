/** The files that one source gives on one target, for `clc compile` and `clc generate` alike. */

import type { OutputKind } from '../config/config.ts';
import { type ResolvedSettings, toCompileOptions, toLibraryOptions } from '../config/settings.ts';
import type { BuildReport } from '../driver/build.ts';
import { compile } from '../driver/compile.ts';
import { compileLibrary } from '../driver/compile-library.ts';
import { DEFAULT_EMIT, type Emit } from '../driver/options/options.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { kernelDeclarations, libraryDeclarations } from '../output/declarations.ts';
import { defaultKernelName } from '../output/default-kernel.ts';
import { kernelModule, libraryModule } from '../output/es-module.ts';
import type { FileContent } from '../support/write-file.ts';

export const EXTENSIONS: Record<OutputKind, string> = {
  types: '.d.ts',
  module: '.js',
  header: '.h',
  code: '.bin',
  nir: '.nir',
  spirv: '.spv',
  asm: '.asm',
};

/** The kinds that take one file for each kernel. */
export const PER_KERNEL: OutputKind[] = ['code', 'nir', 'asm'];

export interface Artifact {
  kind: OutputKind;
  /** Absent when the file is for the whole source. */
  kernel?: string;
  content: FileContent;
}

export interface Artifacts extends BuildReport {
  artifacts: Artifact[];
}

const OPTIONAL_FIELDS = ['nir', 'spirv', 'asm', 'header', 'source'] as const;

function withFields(kernel: Kernel, emit: readonly Emit[]): Kernel {
  const copy: Partial<Kernel> = { ...kernel };
  for (const field of OPTIONAL_FIELDS) if (!emit.includes(field)) delete copy[field];
  return copy as Kernel;
}

async function kernelArtifacts(files: string[], settings: ResolvedSettings, kinds: OutputKind[]): Promise<Artifacts> {
  const moduleFields = kinds.includes('module') || kinds.includes('types') ? (settings.emit ?? DEFAULT_EMIT) : [];
  const emit = OPTIONAL_FIELDS.filter((field) => moduleFields.includes(field) || kinds.some((kind) => kind === field));
  const { kernels: byName, spirv, ...report } = await compile({ ...toCompileOptions(files, settings), emit });
  const kernels = Object.values(byName);
  const exported = kernels.map((kernel) => withFields(kernel, moduleFields));
  const defaultName = defaultKernelName(Object.keys(byName), files[0], settings.entry);
  const artifacts = kinds.flatMap((kind): Artifact[] => {
    switch (kind) {
      case 'module':
        return [{ kind, content: kernelModule(exported, defaultName) }];
      case 'types':
        return [{ kind, content: kernelDeclarations(exported, defaultName) }];
      case 'header':
        return [{ kind, content: kernels.map(({ header }) => header).join('\n') }];
      case 'spirv':
        return [{ kind, content: spirv }];
      default:
        return kernels.map((kernel) => ({ kind, kernel: kernel.name, content: kernel[kind]! }));
    }
  });
  return { ...report, artifacts };
}

async function libraryArtifacts(files: string[], settings: ResolvedSettings, kinds: OutputKind[]): Promise<Artifacts> {
  const library = await compileLibrary(toLibraryOptions(files, settings));
  const { header, nir, spirv, warnings, dependencies, missing } = library;
  const contents: Partial<Record<OutputKind, FileContent>> = {
    module: libraryModule(library),
    types: libraryDeclarations(),
    header,
    nir,
    spirv,
  };
  const artifacts = kinds.flatMap((kind) => (contents[kind] ? [{ kind, content: contents[kind] }] : []));
  return { artifacts, warnings, dependencies, missing };
}

/** A library has no machine code, and so gives nothing for `code` and `asm`. */
export function makeArtifacts(files: string[], settings: ResolvedSettings, kinds: OutputKind[]): Promise<Artifacts> {
  return (settings.nir ? libraryArtifacts : kernelArtifacts)(files, settings, kinds);
}
