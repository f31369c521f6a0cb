import type { Plugin } from 'rolldown';
import { createUnplugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../plugin/options.ts';
import { rollupHost } from '../plugin/rollup-host.ts';

const clc: (options?: Options) => Plugin = createUnplugin(createFactory(rollupHost)).rolldown;

export default clc;
export type { Options };
