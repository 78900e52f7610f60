import { defineConfig } from 'vitest/config';

// These need programs that `npm ci` does not bring. docs/testing.md lists them.
export default defineConfig({
  test: { include: ['test/live/*.live.ts'], testTimeout: 120_000, hookTimeout: 300_000 },
});
