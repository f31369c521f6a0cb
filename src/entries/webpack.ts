import { createWebpackPlugin } from 'unplugin';
import type { WebpackPluginInstance } from 'webpack';
import { webpackHost } from '../../plugin-webpack/webpack-host.ts';
import { createFactory } from '../plugin/factory.ts';
import type { Options } from '../project/options.ts';

const clc: (options?: Options) => WebpackPluginInstance = createWebpackPlugin(createFactory(webpackHost));

export default clc;
export type { Options };
