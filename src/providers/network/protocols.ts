// What both vantages send, and how they read the answers.
import type { ProbeResult } from './types.js';

export const PROBE_TIMEOUT_SECONDS = 3;
export const PING_INTERVAL_SECONDS = 0.2;

export const GVCP_PORT = 3956;
/** READREG of the Control Channel Privilege register, 0x0A00. Reading it takes no control. */
export const GVCP_READ_PRIVILEGE = Buffer.from('420100800004000100000a00', 'hex');
const GVCP_READ_ACK = 0x0081;
/** What a camera tells everyone but the client that has exclusive access. */
const GVCP_ACCESS_DENIED = 0x8006;
const GVCP_CONTROL_BITS = 0b11;

export function gvcpOutcome(reply: Buffer): ProbeResult['gvcp'] {
  if (reply.length < 8 || reply.readUInt16BE(2) !== GVCP_READ_ACK) return 'no_reply';
  if (reply.readUInt16BE(0) === GVCP_ACCESS_DENIED) return 'controlled';
  if (reply.readUInt16BE(0) !== 0 || reply.length < 12) return 'no_reply';
  return reply.readUInt32BE(8) & GVCP_CONTROL_BITS ? 'controlled' : 'not_controlled';
}

/**
 * By its output, because exit codes differ between iputils, BusyBox, macOS and Windows.
 * @param timedOut iputils waits 10 s for a silent host, and has printed nothing when it is stopped
 */
export function pingOutcome(output: string, timedOut: boolean): ProbeResult['ping'] {
  if (/(ttl|hlim)=\d/i.test(output)) return 'ok';
  const hasTried = /\bPING|Pinging|unreachable/.test(output) && !/permi/i.test(output);
  return hasTried || timedOut ? 'no_reply' : 'unavailable';
}
