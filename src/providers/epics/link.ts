// What a channel and a circuit hold of each other.
import type { Channel } from './channel.js';
import type { Circuit } from './circuit.js';
import type { PutOutcome, PvScalar } from './types.js';

/** A channel's place on a circuit. It ends with either of them. */
export interface Link {
  readonly id: number;
  readonly channel: Channel;
  readonly circuit: Circuit;
  /** The server's id for the channel, once it is open. */
  serverId: number | undefined;
  /** The request that feeds the channel's monitor. */
  subscriptionId: number | undefined;
  /** It is closed as soon as it has been read, to spare the server's memory. */
  isPassing: boolean;
}

export interface Put {
  readonly value: PvScalar | PvScalar[];
  readonly withCompletion: boolean;
  /** Set once its caller has stopped waiting. A put that has not left by then never does. */
  isAbandoned: boolean;
  sentAt: number | undefined;
  finish(outcome: PutOutcome): void;
}

export interface Request<OwnLink extends Link = Link> {
  readonly link: OwnLink;
  readonly put?: Put;
}
