import { defineConfig } from 'vitest/config';

// These need programs that `npm ci` does not bring: a Python with pyarrow, named by PYTHON, and
// `npm run install:polars`.
export default defineConfig({ test: { include: ['test/live/*.live.ts'], testTimeout: 120_000 } });
