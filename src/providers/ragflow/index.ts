// RAGFlow's retrieval API. It reports most failures with HTTP 200 and a `code` other than 0.
import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { Checkable, ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { type Backend, BackendError } from '../../core/errors.js';
import { redactedStart } from '../../core/redaction.js';
import type { Settings } from '../../core/settings.js';
import { counted, listed } from '../../core/text.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { redactedExcerpt } from '../documents/excerpt.js';
import {
  bestOf,
  DOCUMENTATION,
  type FoundPassages,
  type Passage,
  type PassageSource,
} from '../documents/types.js';
import type { HttpConnections } from '../http/connections.js';
import { bearerAuth, type RestRequest } from '../http/requests.js';
import { RestClient } from '../http/rest-client.js';

export const RAGFLOW: Backend = {
  ...DOCUMENTATION,
  label: 'RAGFlow',
  setting: 'RAGFLOW_BASE_URL and RAGFLOW_API_KEY',
};

export type Ragflow = PassageSource & Checkable;

/** The largest page that RAGFlow allows. */
const PAGE_SIZE = 100;
const MAX_PAGES = 20;

const statusSchema = z.object({ code: z.number().default(0), message: z.string().nullish() });
const datasetsSchema = z.object({
  data: z.array(z.object({ id: z.string(), name: z.string(), embedding_model: z.string().nullish() })),
});
const chunkSchema = z.object({
  content: z.string(),
  document_keyword: z.string().nullish(),
  document_id: z.string().nullish(),
  similarity: z.number().nullish(),
  positions: z.array(z.unknown()).nullish(),
});
const retrievalSchema = z.object({ data: z.object({ chunks: z.array(chunkSchema) }) });

type Dataset = z.output<typeof datasetsSchema>['data'][number];

interface Selection {
  /** Dataset ids. One search cannot span embedding models, so there is a group for each. */
  groups: string[][];
  notes: string[];
}

class RagflowClient implements Ragflow {
  private readonly datasets = new Cache<Dataset[]>({ ttlMs: 5 * MINUTE, maxSize: 1 });

  constructor(
    private readonly rest: RestClient,
    private readonly settings: Pick<Settings, 'RAGFLOW_DATASET_IDS' | 'RAGFLOW_DATASET_NAMES'>,
  ) {}

  async passages(question: string, limit: number, read: ReadOptions): Promise<FoundPassages> {
    const { groups, notes } = await this.select(read);
    const replies = await Promise.all(
      groups.map((dataset_ids) => {
        // RAGFlow's own `top_k` is the number of candidates, not of results.
        const body = { question, dataset_ids, page: 1, page_size: limit };
        return this.ask(
          { ...read, method: 'POST', onlyReads: true, path: '/retrieval', body },
          retrievalSchema,
        );
      }),
    );
    const passages = replies.flatMap(({ data }) => data.chunks.map((chunk) => passageOf(chunk, question)));
    return { passages: bestOf(passages, limit), notes };
  }

  async check(read: ReadOptions): Promise<string> {
    const { notes } = await this.passages('manual', 1, read);
    const { groups } = await this.select(read);
    return [`Searches ${counted(groups.flat().length, 'dataset')}.`, ...notes].join(' ');
  }

  /** The datasets that the settings name, or all when they name none. */
  private async select(read: ReadOptions): Promise<Selection> {
    const { RAGFLOW_DATASET_IDS: ids, RAGFLOW_DATASET_NAMES: fragments } = this.settings;
    if (ids.length > 0 && fragments.length === 0) return { groups: [ids], notes: [] };
    const all = await this.datasets.get('all', read, (signal) => this.listDatasets({ signal }));
    const named = (fragment: string): Dataset[] =>
      all.filter(({ name }) => name.toLowerCase().includes(fragment.toLowerCase()));
    const byId = ids.map((id) => all.find((dataset) => dataset.id === id) ?? { id, name: id });
    const chosen = unique<Dataset>([...byId, ...(fragments.length > 0 ? fragments.flatMap(named) : all)]);
    const unmatched = fragments.filter((fragment) => named(fragment).length === 0);
    const notes = unmatched.map((fragment) => `No RAGFlow dataset has "${fragment}" in its name.`);
    if (chosen.length === 0) {
      this.datasets.clear();
      const offered = listed(all.map(({ name }) => name)) || 'none';
      const message = `RAGFlow has no dataset to search. Check RAGFLOW_DATASET_NAMES; this key can read: ${offered}.`;
      throw new BackendError(RAGFLOW, 'query_error', message);
    }
    const byModel = Map.groupBy(chosen, (dataset) => dataset.embedding_model);
    return { groups: [...byModel.values()].map((group) => group.map(({ id }) => id)), notes };
  }

  private async listDatasets(read: ReadOptions): Promise<Dataset[]> {
    const datasets: Dataset[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const query = { page, page_size: PAGE_SIZE };
      const { data } = await this.ask({ ...read, path: '/datasets', query }, datasetsSchema);
      datasets.push(...data);
      if (data.length < PAGE_SIZE) break;
    }
    return datasets;
  }

  private async ask<T>(request: RestRequest, schema: z.ZodType<T>): Promise<T> {
    const reply = await this.rest.send(request);
    const { code, message } = this.rest.parse(reply, statusSchema);
    if (code === 0) return this.rest.parse(reply, schema);
    const said = redactedStart(message ?? 'no detail', 300);
    const fix = 'Check RAGFLOW_API_KEY and the datasets.';
    throw new BackendError(RAGFLOW, 'query_error', `RAGFlow refused with code ${code} (${said}). ${fix}`);
  }
}

function passageOf(chunk: z.output<typeof chunkSchema>, question: string): Passage {
  const file = chunk.document_keyword ?? chunk.document_id ?? 'RAGFlow';
  // A position begins with the page, which is a real one only in a PDF.
  const [position] = chunk.positions ?? [];
  const hasPage = Array.isArray(position) && /\.pdf$/i.test(file);
  return {
    source: hasPage ? `${file} (page ${position[0]})` : file,
    excerpt: redactedExcerpt(chunk.content, question),
    score: chunk.similarity ?? 0,
  };
}

export function createRagflow(needs: { settings: Settings; http: HttpConnections }): Ragflow | undefined {
  const { settings, http } = needs;
  if (settings.DOCUMENTATION_BACKEND !== 'ragflow') return undefined;
  if (!settings.RAGFLOW_BASE_URL || !settings.RAGFLOW_API_KEY) return undefined;
  const rest = new RestClient(http, {
    backend: RAGFLOW,
    baseUrl: `${settings.RAGFLOW_BASE_URL}/api/v1`,
    headers: { authorization: bearerAuth(settings.RAGFLOW_API_KEY) },
    timeoutMs: settings.RAGFLOW_TIMEOUT_SECONDS * SECOND,
  });
  return new RagflowClient(rest, settings);
}
