// The store that replicas share, on one Redis or Valkey server. Whatever must be atomic is one script.
import { randomUUID } from 'node:crypto';
import { createClient } from 'redis';
import { BackendError, messageOf, systemCodeOf } from '../../core/errors.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import { type Hold, type Rate, STORE, type Store } from './types.js';

const TIMEOUT_MS = 2000;
const LEASES = 'argus:leases';

/** The server's clock decides, because the replicas' clocks may differ. */
const NOW = "local time = redis.call('TIME') local now = time[1] * 1000 + math.floor(time[2] / 1000)";

const SPEND = `${NOW}
for i, key in ipairs(KEYS) do
  local limit, window = tonumber(ARGV[2 * i]), tonumber(ARGV[2 * i + 1])
  redis.call('ZREMRANGEBYSCORE', key, 0, now - window)
  local blocking = redis.call('ZRANGE', key, -limit, -limit, 'WITHSCORES')[2]
  if blocking and redis.call('ZCARD', key) >= limit then return { i, blocking + window - now } end
end
for i, key in ipairs(KEYS) do
  redis.call('ZADD', key, now, ARGV[1])
  redis.call('PEXPIRE', key, ARGV[2 * i + 1])
end
return {}`;

/** Returns target and owner, in turn, for what others hold. With a time to live and no such hold, it leases. */
const LEASE = `${NOW}
local me, ttl, targets = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3])
local wanted, holds = {}, {}
for _, target in ipairs(targets) do wanted[target] = true end
for _, owner in ipairs(redis.call('HKEYS', KEYS[1])) do
  local lease = cjson.decode(redis.call('HGET', KEYS[1], owner))
  if lease.expires <= now then
    redis.call('HDEL', KEYS[1], owner)
  elseif owner ~= me then
    for _, target in ipairs(lease.targets) do
      if wanted[target] then table.insert(holds, target) table.insert(holds, owner) end
    end
  end
end
if ttl > 0 and #holds == 0 then
  redis.call('HSET', KEYS[1], me, cjson.encode({ expires = now + ttl, targets = targets }))
end
return holds`;

const SAVE = "redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) return redis.call('ZADD', KEYS[2], 0, ARGV[1])";

type Client = ReturnType<typeof createClient>;

interface Connection {
  client: Client;
  ready: Promise<unknown>;
  hasTimedOut: boolean;
}

export class RedisStore implements Store {
  private connection?: Connection;

  constructor(private readonly url: string) {}

  async offer(key: string, value: string, ttlMs: number): Promise<void> {
    await this.send('SET', `argus:offer:${key}`, value, 'PX', ttlMs);
  }

  async take(key: string): Promise<string | undefined> {
    return (await this.send<string | null>('GETDEL', `argus:offer:${key}`)) ?? undefined;
  }

  async spend(rates: readonly Rate[]): ReturnType<Store['spend']> {
    const keys = rates.map(({ key }) => `argus:rate:${key}`);
    const bounds = rates.flatMap(({ limit, windowMs }) => [limit, Math.ceil(windowMs)]);
    const [position = 0, retryInMs = 0] = await this.script<number[]>(SPEND, keys, [randomUUID(), ...bounds]);
    const exhausted = rates[position - 1];
    return exhausted && { key: exhausted.key, retryInMs };
  }

  async lease(owner: string, targets: readonly string[], ttlMs: number): Promise<Hold[]> {
    const pairs = await this.script<string[]>(LEASE, [LEASES], [owner, ttlMs, JSON.stringify(targets)]);
    return pairs.flatMap((target, index) =>
      index % 2 === 0 ? [{ target, owner: pairs[index + 1] ?? '' }] : [],
    );
  }

  holds(targets: readonly string[]): Promise<Hold[]> {
    return this.lease('', targets, 0);
  }

  async hasLease(owner: string): Promise<boolean> {
    // Looking at the holds also removes the leases that have run out.
    await this.holds([]);
    return (await this.send<number>('HEXISTS', LEASES, owner)) === 1;
  }

  async release(owner: string): Promise<void> {
    await this.send('HDEL', LEASES, owner);
  }

  async save(collection: string, id: string, json: string): Promise<void> {
    await this.script(SAVE, [`argus:records:${collection}`, `argus:ids:${collection}`], [id, json]);
  }

  async load(collection: string, id: string): Promise<string | undefined> {
    return (await this.send<string | null>('HGET', `argus:records:${collection}`, id)) ?? undefined;
  }

  ids(collection: string, limit: number): Promise<string[]> {
    return this.send('ZREVRANGE', `argus:ids:${collection}`, 0, limit - 1);
  }

  async check(): Promise<string> {
    await this.holds([]);
    return `shared through ${new URL(this.url).host}`;
  }

  async close(): Promise<void> {
    if (this.connection?.client.isOpen) this.connection.client.destroy();
    this.connection = undefined;
  }

  private script<Reply>(source: string, keys: string[], args: (string | number)[]): Promise<Reply> {
    return this.send('EVAL', source, keys.length, ...keys, ...args);
  }

  /** Never queued and never sent again: with the server away, a write must be refused now. */
  private async send<Reply>(...command: (string | number)[]): Promise<Reply> {
    let connection: Connection | undefined;
    try {
      connection = this.connected();
      const { client, ready } = connection;
      const reply = await within(
        TIMEOUT_MS,
        ready.then(() => client.sendCommand(command.map(String))),
      );
      if (reply !== TIMED_OUT) return reply as Reply;
      connection.hasTimedOut = true;
      if (client.isOpen) client.destroy();
    } catch (error) {
      // One command's timeout ends the others on its connection, with errors that explain nothing.
      if (!connection?.hasTimedOut) throw unavailable(systemCodeOf(error) ?? messageOf(error));
    }
    throw unavailable(`no answer within ${TIMEOUT_MS} ms`);
  }

  private connected(): Connection {
    if (this.connection?.client.isOpen) return this.connection;
    const client: Client = createClient({ url: this.url, socket: { reconnectStrategy: false } });
    // The command that meets a failure reports it.
    client.on('error', () => {});
    this.connection = { client, ready: client.connect(), hasTimedOut: false };
    return this.connection;
  }
}

function unavailable(reason: string): BackendError {
  const message = `Redis cannot be used (${reason}), so writes are refused. Check it, and ARGUS_REDIS_URL.`;
  return new BackendError(STORE, 'unavailable', message);
}
