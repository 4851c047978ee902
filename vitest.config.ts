import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const setupFiles = 'test/support/seed.ts';
const slow = { setupFiles, fileParallelism: false, testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/build-first.ts',
    // The tests mostly wait, so even two cores have room for two files at once.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      {
        test: {
          name: 'default',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real/**', 'test/install/**'],
          setupFiles,
          testTimeout: 30_000,
          hookTimeout: 30_000,
        },
      },
      { test: { name: 'real', include: ['test/real/**/*.test.ts'], ...slow } },
      { test: { name: 'install', include: ['test/install/**/*.test.ts'], ...slow, testTimeout: 600_000 } },
    ],
  },
});
