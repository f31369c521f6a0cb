import type { Plugin } from 'rollup';
import { createRollupPlugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../plugin/options.ts';
import { rollupHost } from '../plugin/rollup-host.ts';

const clc: (options?: Options) => Plugin = createRollupPlugin<Options | undefined, false>(createFactory(rollupHost));

export default clc;
export type { Options };
