import type { ArgsOf, CompileOptions, Kernel, Library, LibraryOptions, PackedArgsOf, TypedKernel } from 'unplugin-clc';
import { compile, compileLibrary, defineConfig, inspect } from 'unplugin-clc';
import { dispatch, type Launch, type LaunchableKernel, packArgs, type Statistics } from 'unplugin-clc/sim';
import library from './generated/helpers.gfx12.js';
import generated from './generated/shade.adl.js';
import imported from './shade.cl?platform=adl';

const values = { light: { at: [1, 2, 3], id: 4 }, tile: { local: 8 } } as const;
const launch: Launch<ArgsOf<typeof imported>> = { global: [2], args: { out: new Float32Array(2), ...values } };
dispatch(imported, launch) satisfies Statistics;
dispatch(generated, launch);
// @ts-expect-error: the types are still exact
dispatch(generated, { global: [2], args: { out: new Int32Array(2), ...values } });
packArgs(imported, { global: [2], args: { out: 0x1000n, ...values } satisfies PackedArgsOf<typeof imported> });
[imported, generated, imported, library] satisfies [Kernel, LaunchableKernel, TypedKernel<'shade', { out: unknown }, 'out'>, Library];

const options: CompileOptions = { files: ['shade.cl'], platform: 'adl', flags: ['-DBIAS=1'] };
const libraryOptions: LibraryOptions = { files: ['helpers.cl'], gfxVersion: 12 };
(await compile(options)).kernels.shade satisfies Kernel;
(await inspect(options)).kernels.shade.kernel.progData.progMask satisfies number;
(await compileLibrary(libraryOptions)) satisfies Library;
defineConfig({ platform: 'adl', kernels: ['shade.cl'] });
