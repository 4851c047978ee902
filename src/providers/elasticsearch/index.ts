// Elasticsearch and OpenSearch. One plain JSON request serves both, whereas OpenSearch refuses Elastic's client.
import * as z from 'zod';
import type { Checkable, ReadOptions } from '../../core/call.js';
import { type Backend, BackendError } from '../../core/errors.js';
import { redactedStart } from '../../core/redaction.js';
import type { Settings } from '../../core/settings.js';
import { counted } from '../../core/text.js';
import type { HttpConnections } from '../http/connections.js';
import { route } from '../http/requests.js';
import { RestClient, type RestReply, StatusError } from '../http/rest-client.js';

export const ELASTICSEARCH: Backend = {
  code: 'elasticsearch',
  label: 'Elasticsearch',
  setting: 'ELASTIC_URL',
};

export interface LogHit {
  index?: string;
  /** Not yet redacted. */
  document: Record<string, unknown>;
}

export interface LogSearch {
  /** In the `query_string` syntax. */
  query: string;
  /** Default: ELASTIC_DEFAULT_INDEX. */
  index?: string;
  limit: number;
}

export interface Elasticsearch extends Checkable {
  /** Newest first. `gap` says why matches may be missing. */
  search(search: LogSearch, options: ReadOptions): Promise<{ hits: LogHit[]; gap?: string }>;
}

const searchReply = z.lazy(() => {
  const hit = z.object({
    _index: z.string().optional(),
    _source: z.record(z.string(), z.unknown()).default({}),
  });
  return z.object({
    timed_out: z.boolean().optional(),
    _shards: z.object({ total: z.number(), failed: z.number() }).partial().optional(),
    hits: z.object({ hits: z.array(hit) }),
  });
});

const errorReply = z.lazy(() => {
  const cause = z.object({ reason: z.string().nullish() });
  return z.object({ error: cause.extend({ root_cause: z.array(cause).optional() }) });
});

export function createElasticsearch(needs: {
  settings: Pick<Settings, 'ELASTIC_URL' | 'ELASTIC_API_KEY' | 'ELASTIC_DEFAULT_INDEX'>;
  http: HttpConnections;
}): Elasticsearch | undefined {
  const { ELASTIC_URL: baseUrl, ELASTIC_API_KEY: key, ELASTIC_DEFAULT_INDEX: defaultIndex } = needs.settings;
  if (!baseUrl) return undefined;
  const headers = { authorization: key && `ApiKey ${key}` };
  const rest = new RestClient(needs.http, { backend: ELASTICSEARCH, baseUrl, headers });

  function refusal(reply: RestReply, index: string): BackendError {
    if (reply.status === 404) return noSuchIndex(index);
    let reason: string | null | undefined;
    try {
      const { error } = rest.parse(reply, errorReply);
      reason = error.root_cause?.[0]?.reason ?? error.reason;
    } catch {
      return new StatusError(ELASTICSEARCH, reply);
    }
    const message =
      `Elasticsearch refused the search (${redactedStart(reason ?? 'no detail', 300)}). ` +
      'Check the query_string syntax, and put names that hold : or / in double quotes.';
    return new BackendError(ELASTICSEARCH, 'query_error', message);
  }

  const search: Elasticsearch['search'] = async (
    { query, index = defaultIndex, limit },
    { signal, fresh },
  ) => {
    const body = {
      query: { query_string: { query } },
      // Without `unmapped_type`, one index that lacks the field fails the search.
      sort: [{ '@timestamp': { order: 'desc', unmapped_type: 'date' } }],
      size: limit,
    };
    const path = route`/${index}/_search`;
    const reply = await rest.send({
      method: 'POST',
      onlyReads: true,
      path,
      body,
      expect: [400, 404],
      signal,
      fresh,
    });
    if (reply.status >= 400) throw refusal(reply, index);
    const { timed_out: timedOut, _shards: shards, hits } = rest.parse(reply, searchReply);
    // A pattern that matches no index succeeds, with nothing searched.
    if (shards?.total === 0) throw noSuchIndex(index);
    const failedShards = shards?.failed ? `${counted(shards.failed, 'shard')} failed` : undefined;
    return {
      hits: hits.hits.map((hit) => ({ index: hit._index, document: hit._source })),
      gap: timedOut ? 'the search timed out' : failedShards,
    };
  };

  return {
    search,
    async check(options): Promise<string> {
      const { hits } = await search({ query: '*', limit: 1 }, options);
      return `the index ${defaultIndex} ${hits.length > 0 ? 'holds logs' : 'is empty'}`;
    },
  };
}

function noSuchIndex(index: string): BackendError {
  const message = `Elasticsearch has no index "${index}". Give another index, or correct ELASTIC_DEFAULT_INDEX.`;
  return new BackendError(ELASTICSEARCH, 'query_error', message);
}
