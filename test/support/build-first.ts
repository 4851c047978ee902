import { bundle } from '../../scripts/bundle.js';

// Tests spawn the built command, and worker threads run only from the bundle.
export default bundle;
