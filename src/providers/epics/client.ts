import type { ReadOptions } from '../../core/call.js';
import { assertPermit, type WritePermit } from '../../core/permit.js';
import { PATIENCE_MS, readBatch, SHORT_PATIENCE_MS } from './batch.js';
import { Channel } from './channel.js';
import { type CacheLimits, ChannelCache } from './channel-cache.js';
import { checkNetworks } from './check.js';
import type { Detail } from './dialect.js';
import { readFromEveryServer } from './duplicates.js';
import type { Network } from './network.js';
import { Puts } from './puts.js';
import { type SecondLook, secondLookAt } from './second-look.js';
import { type TextCodec, terminatedText } from './text.js';
import type {
  Epics,
  Protocol,
  PutOutcome,
  PvDescription,
  PvFailure,
  PvReadOptions,
  PvResult,
  PvScalar,
} from './types.js';

export class EpicsClient implements Epics {
  readonly protocols: readonly Protocol[];
  private readonly channels: ChannelCache;
  private readonly puts = new Puts();

  constructor(
    private readonly networks: readonly Network[],
    private readonly text: TextCodec,
    limits?: CacheLimits,
  ) {
    this.protocols = networks.map(({ protocol }) => protocol);
    this.channels = new ChannelCache(networks, limits);
  }

  read(names: readonly string[], options: PvReadOptions = {}): Promise<PvResult[]> {
    if (options.asText) return this.describe(names, options);
    return this.readFully(names, options.withUnits ? 'units' : 'value', options);
  }

  async describe(
    names: readonly string[],
    options: PvReadOptions = {},
  ): Promise<(PvDescription | PvFailure)[]> {
    const results = (await this.readFully(names, 'everything', options)) as (PvDescription | PvFailure)[];
    return options.asText ? results.map((result) => this.withText(result)) : results;
  }

  readFromEveryServer(name: string, windowMs: number, options: ReadOptions = {}): Promise<PvDescription[]> {
    return readFromEveryServer(this.channels, name, windowMs, options);
  }

  async put(
    name: string,
    value: PvScalar | PvScalar[],
    permit: WritePermit,
    waitMs: number,
  ): Promise<PutOutcome> {
    assertPermit(permit);
    const channel = this.channels.get(name, performance.now());
    if (channel instanceof Channel)
      return this.puts.send(this.channels.twinOf(channel) ?? channel, value, waitMs);
    return { state: 'refused', message: channel.message ?? '' };
  }

  /** Each monitor has a channel of its own, so nothing of it is left behind, here or in the IOC. */
  monitor(name: string, listener: (result: PvResult) => void): () => void {
    const channel = this.channels.create(name);
    let lastState: PvResult['state'] | undefined;
    let isStopped = false;
    const report = (result: PvResult): void => {
      const isRepeatedFailure = result.state !== 'ok' && result.state === lastState;
      lastState = result.state;
      // Outside the circuit's own work, which a listener must not be able to break.
      if (!isRepeatedFailure) queueMicrotask(() => isStopped || listener(result));
    };
    const isUsable = channel instanceof Channel;
    const reportSilence = (): void => {
      if (lastState === undefined) report(isUsable ? channel.failure : channel);
    };
    const timer = setTimeout(reportSilence, isUsable ? PATIENCE_MS : 0).unref();
    if (isUsable) channel.listen(report, performance.now());
    return () => {
      isStopped = true;
      clearTimeout(timer);
      if (isUsable) channel.release();
    };
  }

  encodeText(text: string): Uint8Array | undefined {
    return this.text.encode(text);
  }

  check(options: ReadOptions): Promise<string> {
    return checkNetworks(this.networks, options);
  }

  async close(): Promise<void> {
    this.channels.close();
  }

  private withText(result: PvDescription | PvFailure): PvDescription | PvFailure {
    if (result.state !== 'ok' || !result.isArray || !result.elementType.endsWith('int8')) return result;
    const bytes = Buffer.from(result.value as number[]);
    return { ...result, text: terminatedText(this.text, bytes, 0, bytes.length) };
  }

  private async readFully(
    names: readonly string[],
    detail: Detail,
    options: PvReadOptions,
  ): Promise<PvResult[]> {
    const startedAt = performance.now();
    const results = await this.readOnce(names, detail, options);
    const looks: SecondLook[] = [];
    for (const result of results) {
      const look = secondLookAt(result);
      if (look) looks.push(look);
    }
    if (looks.length === 0) return results;
    const endsAt = startedAt + (options.deadlineMs ?? Infinity);
    const fields = looks.map(({ name }) => name);
    const patienceMs = looks.some(({ isNeeded }) => isNeeded) ? options.patienceMs : SHORT_PATIENCE_MS;
    const deadlineMs = endsAt - performance.now();
    const answers = await this.readOnce(fields, 'value', { ...options, deadlineMs, patienceMs });
    const doubtful: string[] = [];
    looks.forEach(({ reading, isNeeded, apply }, slot) => {
      if (answers[slot]?.state === 'ok') apply(reading, answers[slot]);
      else if (isNeeded) doubtful.push(reading.name);
    });
    if (doubtful.length === 0 || endsAt - performance.now() < PATIENCE_MS) return results;
    // Either the server has no longer form of these strings, or it has just gone and left them cut.
    const again = await this.readOnce(doubtful, 'value', {
      ...options,
      deadlineMs: endsAt - performance.now(),
    });
    const gone = new Map(again.filter(({ state }) => state !== 'ok').map((one) => [one.name, one]));
    return results.map((result) => gone.get(result.name) ?? result);
  }

  private readOnce(names: readonly string[], detail: Detail, options: PvReadOptions): Promise<PvResult[]> {
    const now = performance.now();
    const channels = names.map((name) => this.channels.get(name, now));
    const results = readBatch(channels, detail, options);
    this.channels.trim();
    return results;
  }
}
