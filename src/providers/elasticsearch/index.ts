import type { Checkable } from '../../core/call.js';

export type Elasticsearch = Checkable;

export function createElasticsearch(_needs: object): Elasticsearch | undefined {
  return undefined;
}
