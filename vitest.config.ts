import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Each holds a clang of its own.
    maxWorkers: Math.min(availableParallelism(), 4),
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A test file ends before V8's work on all of clang's WebAssembly would pay.
    execArgv: ['--wasm-lazy-validation', '--wasm-tiering-budget=1000000000'],
    // Tests of the built package load it as users do, with Node's own loader.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
  },
});
