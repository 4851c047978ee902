import { issuePermit } from '../../src/core/permit.js';

/** For tests of a provider's writes, below the pipeline. */
export const permit = issuePermit({ id: 'test', record: async () => {} });
