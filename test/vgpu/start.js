// Starts main.ts. It is started once for each command, and bundling it takes a fraction of the time that tsx does.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('main.ts', import.meta.url))],
  ...{ bundle: true, platform: 'node', format: 'esm', write: false },
  define: { 'import.meta.url': JSON.stringify(import.meta.url) },
  footer: { js: '//# sourceURL=vgpu-bundle.js' },
});
await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
