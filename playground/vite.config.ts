import clc from 'unplugin-clc/vite';
import { defineConfig } from 'vite';
import { compileEndpoint } from './server/compile-endpoint.ts';

export default defineConfig({
  plugins: [clc(), compileEndpoint()],
  server: { host: '127.0.0.1' },
  worker: { format: 'es' },
});
