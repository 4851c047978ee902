import * as fc from 'fast-check';

// `npm run fuzz` sets these two to search further than the quick, repeatable default.
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 12),
  numRuns: Number(process.env.FUZZ_RUNS ?? 100),
});
