import type { RspackPluginInstance } from '@rspack/core';
import { createRspackPlugin } from 'unplugin';
import { webpackHost } from '../../plugin-webpack/webpack-host.ts';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => RspackPluginInstance = createRspackPlugin(createFactory(webpackHost));

export default clc;
export type { Options };
