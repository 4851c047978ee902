// Grafana Loki, holding pod logs under the labels `namespace`, `pod` and `container`.
import * as z from 'zod';
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { HOUR, type TimeWindow } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { RestClient } from '../http/rest-client.js';
import { cleanLog } from '../log-lines.js';

export const LOKI: Backend = { code: 'loki', label: 'Loki', setting: 'LOKI_BASE_URL' };

const LABELS = ['namespace', 'pod', 'container'] as const;
type Labels = { [Label in (typeof LABELS)[number]]?: string };

export interface LokiQuery extends Labels {
  /** A substring, in the same case. */
  text?: string;
  window: TimeWindow;
  limit: number;
}

export interface LokiLine extends Labels {
  time: number;
  /** Redacted, and without colour codes. */
  text: string;
}

export interface Loki extends Checkable {
  /** Newest first. */
  lines(query: LokiQuery, options: ReadOptions): Promise<LokiLine[]>;
}

const rangeReply = z.lazy(() => {
  const value = z.tuple([z.string().regex(/^\d{1,19}$/), z.string()], z.unknown());
  const stream = z.object({ stream: z.record(z.string(), z.string()), values: z.array(value) });
  return z.object({ data: z.object({ result: z.array(stream) }) });
});

export function createLoki(needs: {
  settings: Pick<Settings, 'LOKI_BASE_URL'>;
  http: HttpConnections;
}): Loki | undefined {
  const baseUrl = needs.settings.LOKI_BASE_URL;
  if (!baseUrl) return undefined;
  const rest = new RestClient(needs.http, { backend: LOKI, baseUrl });

  const lines: Loki['lines'] = async (wanted, { signal, fresh, endsAt }) => {
    const query = {
      query: logQlOf(wanted),
      start: nanoseconds(wanted.window.start),
      // Loki leaves the end itself out.
      end: nanoseconds(wanted.window.end + 1),
      limit: wanted.limit,
      direction: 'backward',
    };
    const { data } = await rest.json(
      { path: '/loki/api/v1/query_range', query, signal, fresh, endsAt },
      rangeReply,
    );
    return linesOf(data.result);
  };

  return {
    lines,
    async check(options): Promise<string> {
      const window = { start: Date.now() - HOUR, end: Date.now() };
      const [latest] = await lines({ window, limit: 1 }, options);
      return latest ? 'receiving pod logs' : 'reachable, but no line of the last hour has a namespace label';
    },
  };
}

function linesOf(streams: z.output<typeof rangeReply>['data']['result']): LokiLine[] {
  // A burst of lines differs only below the millisecond, so they are ordered by their full stamps.
  const oldestFirst = streams
    .flatMap(({ stream: { namespace, pod, container }, values }) =>
      values.map(([stamp, text]) => ({ stamp: BigInt(stamp), namespace, pod, container, text })),
    )
    .reverse()
    .sort((a, b) => Number(a.stamp - b.stamp));
  // Other labels, such as a detected level, may split one container's log into several streams.
  const logs = Map.groupBy(oldestFirst, (line) => LABELS.map((label) => line[label]).join('/'));
  return [...logs.values()]
    .flatMap((log) => cleanLog(log).reverse())
    .sort((a, b) => Number(b.stamp - a.stamp))
    .map(({ stamp, ...line }) => ({ ...line, time: Number(stamp / 1_000_000n) }));
}

function nanoseconds(time: number): string {
  return String(BigInt(Math.round(time)) * 1_000_000n);
}

/** LogQL reads JSON's string escapes, so quoting keeps any text from being taken as syntax. */
function logQlOf(query: LokiQuery): string {
  const matchers = LABELS.filter((label) => query[label]).map(
    (label) => `${label}=${JSON.stringify(query[label])}`,
  );
  // Loki refuses a selector that could match the empty value.
  const selector = `{${matchers.join(',') || 'namespace=~".+"'}}`;
  return query.text ? `${selector} |= ${JSON.stringify(query.text)}` : selector;
}
