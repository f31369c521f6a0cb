import type { Plugin } from 'rollup';
import { createUnplugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../plugin/options.ts';
import { rollupHost } from '../plugin/rollup-host.ts';

const clc: (options?: Options) => Plugin = createUnplugin(createFactory(rollupHost)).rollup;

export default clc;
export type { Options };
