import type { Plugin } from 'rollup';
import { createUnplugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import { rollupHost } from '../plugin/rollup-host.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => Plugin = createUnplugin(createFactory(rollupHost)).rollup;

export default clc;
export type { Options };
