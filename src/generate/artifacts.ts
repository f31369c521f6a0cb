/** The files that one source gives on one target, for `clc compile` and `clc generate` alike. */

import type { OutputKind } from '../config/config.ts';
import { type ResolvedSettings, toCompileOptions, toLibraryOptions } from '../config/settings.ts';
import type { BuildReport } from '../driver/build.ts';
import { compile } from '../driver/compile.ts';
import { compileLibrary } from '../driver/compile-library.ts';
import type { AnyKernel } from '../driver/containers.ts';
import { defaultEmit, type Emit } from '../driver/options/options.ts';
import { kernelDeclarations, libraryDeclarations } from '../output/declarations.ts';
import { defaultKernelName } from '../output/default-kernel.ts';
import { kernelModule, libraryModule } from '../output/es-module.ts';
import type { FileContent } from '../support/write-file.ts';

export const EXTENSIONS: Record<OutputKind, string> = {
  types: '.d.ts',
  module: '.js',
  header: '.h',
  zebin: '.zebin',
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

/** Outputs that are also optional fields of a kernel. */
const OPTIONAL_FIELDS = ['nir', 'spirv', 'asm', 'header'] as const;

function withFields(kernel: AnyKernel, emit: readonly Emit[]): AnyKernel {
  const copy = { ...kernel };
  for (const field of OPTIONAL_FIELDS) if (!emit.includes(field)) Reflect.deleteProperty(copy, field);
  return copy;
}

async function kernelArtifacts(files: string[], settings: ResolvedSettings, kinds: OutputKind[]): Promise<Artifacts> {
  const options = toCompileOptions(files, settings);
  const moduleFields = kinds.includes('module') || kinds.includes('types') ? options.emit : [];
  const hasNir = defaultEmit(options.abi).includes('nir');
  const ownFiles = OPTIONAL_FIELDS.filter((field) => kinds.includes(field) && (field !== 'nir' || hasNir));
  const { kernels: byName, spirv, ...report } = await compile({ ...options, emit: [...moduleFields, ...ownFiles] });
  const kernels = Object.values(byName);
  const exported = kernels.map((kernel) => withFields(kernel, moduleFields));
  const defaultName = defaultKernelName(Object.keys(byName), files[0], settings.entry);
  const artifacts = kinds.flatMap((kind): Artifact[] => {
    switch (kind) {
      case 'module':
        return [{ kind, content: kernelModule(exported, defaultName) }];
      case 'types':
        return [{ kind, content: kernelDeclarations(exported, defaultName) }];
      case 'header': // The kernels of a zebin share one.
        return [{ kind, content: [...new Set(kernels.map(({ header }) => header))].join('\n') }];
      case 'spirv':
        return [{ kind, content: spirv }];
      case 'zebin':
        return 'zebin' in kernels[0] ? [{ kind, content: kernels[0].zebin }] : [];
      default:
        return kernels.flatMap((kernel) =>
          kind in kernel ? { kind, kernel: kernel.name, content: Reflect.get(kernel, kind) } : [],
        );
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

/** What a source lacks gives nothing: a library's machine code, or the `code` and `nir` of a zebin. */
export function makeArtifacts(files: string[], settings: ResolvedSettings, kinds: OutputKind[]): Promise<Artifacts> {
  return (settings.nir ? libraryArtifacts : kernelArtifacts)(files, settings, kinds);
}
