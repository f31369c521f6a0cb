import { defineConfig } from 'vite';
import { compileEndpoint } from './server/compile-endpoint.ts';

export default defineConfig({
  plugins: [compileEndpoint()],
  server: { host: '127.0.0.1' },
  worker: { format: 'es' },
});
