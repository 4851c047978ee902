// Loki's range query, for label matchers and one line filter.
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, serveHttp } from '../http-service.js';

const MAX_ENTRIES = 5000;
const QUOTED = '"(?:[^"\\\\]|\\\\.)*"';
const MATCHER = new RegExp(`(\\w+)(=~?)(${QUOTED})`, 'g');
const QUERY = new RegExp(`^\\{((?:\\w+=~?${QUOTED},? ?)+)\\}(?: \\|= (${QUOTED}))?$`);

interface LokiLine {
  /** Unix milliseconds. */
  at: number;
  namespace: string;
  pod: string;
  container: string;
  line: string;
}

interface LokiSpec {
  lines?: LokiLine[];
}

interface SimulatedLoki extends SimulatedBackend {
  service: HttpService;
  lines: LokiLine[];
}

export async function startLoki(spec: LokiSpec): Promise<SimulatedLoki> {
  const lines = [...(spec.lines ?? [])];
  const service = await serveHttp(({ path, query }) => {
    if (path !== '/loki/api/v1/query_range') return { status: 404, body: '404 page not found' };
    const matches = filterOf(query.get('query') ?? '');
    const limit = Number(query.get('limit') ?? 100);
    if (!matches) return { status: 400, body: 'parse error' };
    if (limit > MAX_ENTRIES) return { status: 400, body: 'max entries limit per query exceeded' };
    const [start, end] = [Number(query.get('start')) / 1e6, Number(query.get('end')) / 1e6];
    const found = lines
      .filter((line) => line.at >= Math.round(start) && line.at < Math.round(end) && matches(line))
      .sort((a, b) => b.at - a.at)
      .slice(0, limit);
    // Streams come in no order of time.
    const result = found.reverse().map(({ at, line, ...stream }) => ({
      stream,
      values: [[`${Math.round(at)}000000`, line]],
    }));
    return { body: { status: 'success', data: { resultType: 'streams', result } } };
  });
  return { service, lines, env: { LOKI_BASE_URL: service.url }, close: () => service.close() };
}

function filterOf(logQl: string): ((line: LokiLine) => boolean) | undefined {
  const [, selector, quotedFilter = '""'] = QUERY.exec(logQl) ?? [];
  if (!selector) return undefined;
  const filter: string = JSON.parse(quotedFilter);
  const matchers = [...selector.matchAll(MATCHER)].map(([, label, operator, quoted = '']) => {
    const wanted: string = JSON.parse(quoted);
    return (line: LokiLine): boolean => {
      const value = String(line[label as keyof LokiLine] ?? '');
      return operator === '=' ? value === wanted : new RegExp(`^(?:${wanted})$`).test(value);
    };
  });
  return (line) => line.line.includes(filter) && matchers.every((matches) => matches(line));
}
