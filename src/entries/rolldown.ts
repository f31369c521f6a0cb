import type { Plugin } from 'rolldown';
import { createUnplugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import { rollupHost } from '../plugin/rollup-host.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => Plugin = createUnplugin(createFactory(rollupHost)).rolldown;

export default clc;
export type { Options };
