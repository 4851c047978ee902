// One call's reads. They share one promise and one timer, however many PVs there are.
import { Channel, type Reader } from './channel.js';
import type { Detail } from './dialect.js';
import type { PvFailure, PvReadOptions, PvResult } from './types.js';

export const PATIENCE_MS = 1000;
/** For a PV that stayed silent the last time. It leaves the whole call within 150 ms. */
export const SHORT_PATIENCE_MS = 140;
/** How much longer a read may take while its circuit is busy with large replies or with other reads. */
const MAX_TRANSFER_MS = 10_000;
/** A timer that is later than this shows that the process was too busy to listen. */
const USUAL_LATENESS_MS = 20;
/** Bounds the extra wait of a process that stays that busy. */
const MAX_BUSY_MS = 10_000;
/** More PVs than one device has. */
const SWEEP_SIZE = 200;
const TOO_BUSY = 'ARGUS was too busy to wait for the reply. Ask again.';

export function readBatch(
  channels: readonly (Channel | PvFailure)[],
  detail: Detail,
  options: PvReadOptions,
): Promise<PvResult[]> {
  return new Promise((resolve, reject) => new Batch(channels, detail, options, resolve, reject).start());
}

class Batch implements Reader {
  readonly isFresh: boolean;
  readonly isSweep: boolean;
  private readonly results: PvResult[];
  private readonly startedAt = performance.now();
  private progressAt = this.startedAt;
  /** The time lost to other work, which is not a server's silence. */
  private busyMs = 0;
  private missing: number;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly channels: readonly (Channel | PvFailure)[],
    readonly detail: Detail,
    private readonly options: PvReadOptions,
    private readonly resolve: (results: PvResult[]) => void,
    private readonly reject: (reason: unknown) => void,
  ) {
    this.isFresh = options.fresh === true;
    this.isSweep = !this.isFresh && channels.length >= SWEEP_SIZE;
    this.results = new Array(channels.length);
    this.missing = channels.length;
  }

  start(): void {
    const { signal, patienceMs = Infinity, deadlineMs = Infinity } = this.options;
    signal?.throwIfAborted();
    this.channels.forEach((channel, slot) => {
      if (channel instanceof Channel) channel.read(this, slot, this.startedAt);
      else this.onResult(slot, channel, this.startedAt);
    });
    if (this.missing === 0) {
      this.resolve(this.results);
      return;
    }
    // The server can be at work while the wait is being set up.
    const [first] = this.channels;
    if (first instanceof Channel) first.link?.circuit.flush();
    signal?.addEventListener('abort', this);
    this.checkIn(Math.min(SHORT_PATIENCE_MS, patienceMs, deadlineMs));
  }

  onProgress(now: number): void {
    this.progressAt = now;
  }

  onResult(slot: number, result: PvResult, now: number): void {
    this.results[slot] = result;
    this.progressAt = now;
    if (--this.missing > 0) return;
    this.end();
    this.resolve(this.results);
  }

  /** The caller cancelled. */
  handleEvent(): void {
    for (const [, channel] of this.unanswered()) channel.leave(this);
    this.end();
    this.reject(this.options.signal?.reason);
  }

  private end(): void {
    this.missing = 0;
    clearTimeout(this.timer);
    this.options.signal?.removeEventListener('abort', this);
  }

  private checkIn(milliseconds: number): void {
    // Replies that arrived while the process was busy are read before anything is judged silent.
    const dueAt = performance.now() + milliseconds;
    this.timer = setTimeout(() => setImmediate(() => this.check(dueAt)), milliseconds);
  }

  private check(dueAt: number): void {
    if (this.missing === 0) return;
    const now = performance.now();
    this.allowFor(now - dueAt, now);
    const unanswered = this.unanswered();
    // An echo tells a frozen server from one that is only slow with this PV.
    for (const [, { link }] of unanswered) link?.circuit.test(now);
    const patientUntil = unanswered.reduce(
      (latest, [, channel]) => Math.max(latest, this.awaitedUntil(channel)),
      0,
    );
    const endsAt = Math.min(patientUntil, this.startedAt + (this.options.deadlineMs ?? Infinity));
    // It looks again soon, because what is left may by then be only PVs that get the short wait.
    if (now < endsAt) {
      this.checkIn(Math.min(endsAt - now, SHORT_PATIENCE_MS));
      return;
    }
    const wasTooBusy = now < patientUntil && this.busyMs > (now - this.startedAt) / 2;
    const failures = unanswered.map(([slot, { failure }]): [number, PvFailure] => [
      slot,
      wasTooBusy ? { state: 'failed', name: failure.name, message: TOO_BUSY } : failure,
    ]);
    for (const [, channel] of unanswered) {
      if (wasTooBusy) channel.leave(this);
      else this.giveUp(channel, now);
    }
    for (const [slot, failure] of failures) this.onResult(slot, failure, now);
  }

  private allowFor(latenessMs: number, now: number): void {
    if (latenessMs < USUAL_LATENESS_MS || this.busyMs > MAX_BUSY_MS) return;
    this.busyMs += latenessMs;
    this.progressAt = Math.min(now, this.progressAt + latenessMs);
  }

  private awaitedUntil({ link, silentSince, holdMs }: Channel): number {
    const isKnownDead = !this.isFresh && (silentSince !== undefined || link?.circuit.isStalled);
    const patience = this.options.patienceMs ?? (isKnownDead ? SHORT_PATIENCE_MS : PATIENCE_MS);
    const transferAt = Math.min(link?.circuit.busyAt ?? 0, this.progressAt + MAX_TRANSFER_MS);
    return Math.max(this.progressAt, transferAt) + holdMs + patience;
  }

  private giveUp(channel: Channel, now: number): void {
    const { link } = channel;
    channel.leave(this);
    channel.silentSince ??= now;
    link?.circuit.stallIfDeaf(now, PATIENCE_MS / 2);
  }

  private unanswered(): [slot: number, channel: Channel][] {
    const unanswered: [number, Channel][] = [];
    this.channels.forEach((channel, slot) => {
      if (channel instanceof Channel && !this.results[slot]) unanswered.push([slot, channel]);
    });
    return unanswered;
  }
}
