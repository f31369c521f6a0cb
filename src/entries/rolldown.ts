import type { Plugin } from 'rolldown';
import { createRolldownPlugin } from 'unplugin';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../plugin/options.ts';
import { rollupHost } from '../plugin/rollup-host.ts';

const clc: (options?: Options) => Plugin = createRolldownPlugin<Options | undefined, false>(createFactory(rollupHost));

export default clc;
export type { Options };
