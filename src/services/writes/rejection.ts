import { ArgusError } from '../../core/errors.js';

/** One value failed one check. The message gives what is allowed. */
export class Rejection extends Error {}

export function writeRejected(reasons: string, details?: Record<string, unknown>): ArgusError {
  return new ArgusError('pv_write_rejected', `${reasons} Nothing was written.`, details);
}
