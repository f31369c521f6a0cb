import { createUnplugin } from 'unplugin';
import type { Plugin } from 'vite';
import { viteHost } from '../../plugin-vite/vite-host.ts';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => Plugin = createUnplugin(createFactory(viteHost)).vite;

export default clc;
export type { Options };
