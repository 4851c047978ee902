// Probes of a piece of hardware. They take addresses, never names: a name is resolved and checked first.
import type { ReadOptions } from '../../core/call.js';

export interface Probe {
  ip: string;
  /** A TCP port to connect to. Nothing is sent. */
  port?: number;
  /** Also ask a GigE Vision camera whether anyone controls it. */
  isCamera: boolean;
}

export interface ProbeResult {
  /** `unavailable`: there is no ping program, or no right to run it. */
  ping: 'ok' | 'no_reply' | 'unavailable';
  /** `in_use`: the pod already holds a connection to it, so none was tried. */
  tcp?: 'open' | 'in_use' | 'refused' | 'no_reply';
  gvcp?: 'controlled' | 'not_controlled' | 'no_reply';
}

/** A place to probe from: this server, or an IOC's pod. */
export interface Vantage {
  /** Undefined when the name does not resolve there. */
  resolve(host: string, read: ReadOptions): Promise<string | undefined>;
  /** One result per probe, in their order. */
  probe(probes: readonly Probe[], pings: number, read: ReadOptions): Promise<ProbeResult[]>;
}
