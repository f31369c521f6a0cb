import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests of the built package load it as users do, with Node's own loader.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
  },
});
