import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('unplugin-clc/sim bundles for a browser, without the compiler', async () => {
  // A Node built-in would fail to resolve.
  const options = { entryPoints: ['src/entries/sim.ts'], platform: 'browser', bundle: true, write: false };
  const { metafile, outputFiles } = await build({ ...options, metafile: true });
  const folders = new Set(Object.keys(metafile.inputs).map((path) => path.match(/(?:src|node_modules)\/([^/]+)/)[1]));
  expect([...folders].sort()).toEqual(['abi', 'entries', 'hardware', 'kernel', 'launch', 'sim', 'support', 'yaml']);
  expect(outputFiles[0].text).not.toMatch(/\b(process|Buffer|require)[.(]/);
});
