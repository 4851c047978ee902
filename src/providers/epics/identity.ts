import { hostname, userInfo } from 'node:os';

/** Whom an IOC's access rules and put log see. */
export function clientIdentity(): { user: string; host: string } {
  try {
    return { user: userInfo().username, host: hostname() };
  } catch {
    // A container may run under an id that has no account.
    return { user: 'argus', host: hostname() };
  }
}
