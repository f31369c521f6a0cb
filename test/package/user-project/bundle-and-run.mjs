import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { rollup } from 'rollup';
import rollupPlugin from 'unplugin-clc/rollup';
import { dispatch } from 'unplugin-clc/sim';
import vitePlugin from 'unplugin-clc/vite';
import { build } from 'vite';
import webpack from 'webpack';

const lib = { entry: 'main.js', formats: ['es'], fileName: () => 'main.mjs' };
await build({ logLevel: 'warn', plugins: [vitePlugin()], build: { outDir: 'out/vite', lib } });

const bundle = await rollup({ input: 'main.js', plugins: [rollupPlugin()] });
await bundle.write({ file: 'out/rollup/main.mjs' });

// Many a webpack config is CommonJS.
const webpackPlugin = createRequire(import.meta.url)('unplugin-clc/webpack').default;
const stats = await promisify(webpack)({
  mode: 'production',
  entry: './main.js',
  experiments: { outputModule: true },
  output: { path: resolve('out/webpack'), filename: 'main.mjs', module: true, library: { type: 'module' } },
  plugins: [webpackPlugin()],
});
assert(!stats.hasErrors(), stats.toString());

for (const bundler of ['vite', 'rollup', 'webpack']) {
  const { default: kernel } = await import(`./out/${bundler}/main.mjs`);
  const [src, dst] = [Uint32Array.of(1, 2, 3, 4, 5, 6), new Uint32Array(4)];
  dispatch(kernel, { global: [2, 2], args: { src, dst, src_pitch: 3, dst_pitch: 2, width: 2, height: 2 } });
  assert.deepEqual([...dst], [1, 2, 4, 5]);
  assert.match(readFileSync(`out/${bundler}/gfx12_clc_blit.h`, 'utf8'), /struct brw_kernel/);
}
console.log('Vite, Rollup and webpack bundled blit.cl, and its code ran');
