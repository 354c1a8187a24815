import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/native-parts.ts',
    setupFiles: 'test/support/seed.ts',
    // Most tests wait for one process at a time, so on two cores two files run side by side.
    maxWorkers: 2,
    // Limits for a hang, not for speed: that is for benchmarks.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
