import type { Plugin } from 'esbuild';
import { createEsbuildPlugin } from 'unplugin';
import { esbuildFactory } from '../plugin/esbuild-factory.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => Plugin = createEsbuildPlugin(esbuildFactory);

export default clc;
export type { Options };
