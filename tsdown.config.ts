import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: 'src/entries/*.ts',
  copy: 'src/plugin/client.d.ts',
  dts: true,
  fixedExtension: false,
  checks: { pluginTimings: false },
  logLevel: 'warn',
});
