import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/native-parts.ts',
    setupFiles: 'test/support/seed.ts',
    // Limits for a hang, not for speed: that is for benchmarks.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
