import { fileURLToPath } from 'node:url';
import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: 'src/entries/*.ts',
  // Loading these libraries' many small modules would add 25 ms to every command.
  deps: { onlyBundle: ['@exodus/bytes', 'yaml'] },
  // Its build for Node calls `require`, which an app that bundles `/device` or `/sim` as an ES module does not have.
  alias: { yaml: fileURLToPath(new URL('node_modules/yaml/browser/index.js', import.meta.url)) },
  copy: [
    'src/plugin/client.d.ts',
    'src/cli/selftest/selftest.cl',
    { from: 'node_modules/@exodus/bytes/LICENSE', rename: 'LICENSE-exodus-bytes' },
    { from: 'node_modules/yaml/LICENSE', rename: 'LICENSE-yaml' },
  ],
  dts: true,
  fixedExtension: false,
  checks: { pluginTimings: false },
  logLevel: 'warn',
});
