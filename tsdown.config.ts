import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: 'src/entries/*.ts',
  // Loading this library's many small modules would add 25 ms to every command.
  deps: { onlyBundle: ['@exodus/bytes'] },
  copy: [
    'src/plugin/client.d.ts',
    'src/cli/selftest/selftest.cl',
    { from: 'node_modules/@exodus/bytes/LICENSE', rename: 'LICENSE-exodus-bytes' },
  ],
  dts: true,
  fixedExtension: false,
  checks: { pluginTimings: false },
  logLevel: 'warn',
});
