// The search of Elasticsearch and OpenSearch, for queries made of `word` and `field:word` terms.
import picomatch from 'picomatch';
import { wholeName } from '../../core/text.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, serveHttp } from '../http-service.js';

type LogDocument = Record<string, unknown>;

interface ElasticsearchSpec {
  /** The documents of each index. `argus-logs` is the one searched by default. */
  indices?: Record<string, LogDocument[]>;
}

interface SimulatedElasticsearch extends SimulatedBackend {
  service: HttpService;
  indices: Record<string, LogDocument[]>;
  /** Shards whose failure leaves a successful search incomplete. */
  failedShards: number;
}

export async function startElasticsearch(spec: ElasticsearchSpec): Promise<SimulatedElasticsearch> {
  const service = await serveHttp(({ path, body }) => {
    if (path === '/') return { body: { version: { number: '8.19.0' } } };
    const pattern = decodeURIComponent(path.split('/')[1] ?? '');
    const indices = Object.entries(cluster.indices).filter(([name]) => picomatch.isMatch(name, pattern));
    if (indices.length === 0) return failure(404, 'index_not_found_exception', `no such index [${pattern}]`);
    const { query, size } = JSON.parse(body.toString());
    const text: string = query.query_string.query;
    if (text.split('"').length % 2 === 0) {
      return failure(400, 'query_shard_exception', `Failed to parse query [${text}]`);
    }
    const hits = indices
      .flatMap(([name, documents]) => documents.map((document) => ({ _index: name, _source: document })))
      .filter(({ _source }) => text.split(' OR ').some((terms) => hasTerms(_source, terms)))
      .sort((a, b) => String(b._source['@timestamp']).localeCompare(String(a._source['@timestamp'])));
    const shards = { total: indices.length + cluster.failedShards, failed: cluster.failedShards };
    return { body: { timed_out: false, _shards: shards, hits: { hits: hits.slice(0, size) } } };
  });
  const cluster: SimulatedElasticsearch = {
    service,
    indices: spec.indices ?? { 'argus-logs': [] },
    failedShards: 0,
    env: { ELASTIC_URL: service.url },
    close: () => service.close(),
  };
  return cluster;
}

function hasTerms(document: LogDocument, terms: string): boolean {
  return terms.split(' AND ').every((term) => {
    const [, field, word = ''] = /^(?:(\w+):)?(.*)$/s.exec(term) ?? [];
    return word === '*' || wholeName(word).test(JSON.stringify(field ? document[field] : document) ?? '');
  });
}

function failure(status: number, type: string, reason: string): SimulatedReply {
  return { status, body: { error: { root_cause: [{ type, reason }], type, reason }, status } };
}
