import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Small inputs would never reach V8's optimising compiler, whose code is what large ones run.
    execArgv: ['--no-liftoff'],
  },
});
