// RAGFlow's dataset list and retrieval, which report their errors with HTTP 200.
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedRequest, serveHttp } from '../http-service.js';
import { shareOfWords } from '../word-match.js';

const API_KEY = 'ragflow-simulated-key';

interface SimulatedDataset {
  id: string;
  name: string;
  embeddingModel?: string;
  chunks: { document: string; text: string; page?: number }[];
}

interface RagflowSpec {
  datasets: SimulatedDataset[];
}

export async function startRagflow(
  spec: RagflowSpec,
): Promise<SimulatedBackend & RagflowSpec & { service: HttpService }> {
  const service = await serveHttp((request) => ({ body: answer(spec, request) }));
  const env = { DOCUMENTATION_BACKEND: 'ragflow', RAGFLOW_BASE_URL: service.url, RAGFLOW_API_KEY: API_KEY };
  return { ...spec, service, env, close: service.close };
}

function answer({ datasets }: RagflowSpec, { path, query, headers, body }: SimulatedRequest): object {
  if (headers.authorization !== `Bearer ${API_KEY}`)
    return { code: 109, data: false, message: 'Invalid API key' };
  if (path === '/api/v1/retrieval') return retrieve(datasets, JSON.parse(body.toString()));
  if (path !== '/api/v1/datasets') return { code: 100, data: null, message: 'Not found' };
  const size = Number(query.get('page_size') ?? 30);
  const start = (Number(query.get('page') ?? 1) - 1) * size;
  if (size > 100) return { code: 101, message: 'page_size is at most 100' };
  const page = datasets.slice(start, start + size);
  return {
    code: 0,
    data: page.map(({ id, name, embeddingModel }) => ({ id, name, embedding_model: embeddingModel })),
  };
}

function retrieve(
  all: SimulatedDataset[],
  asked: { question: string; dataset_ids?: string[]; page_size?: number },
): object {
  const datasets = all.filter(({ id }) => asked.dataset_ids?.includes(id));
  if (!asked.dataset_ids?.length) return { code: 102, message: 'dataset_ids is required' };
  if (datasets.length < asked.dataset_ids.length) return { code: 102, message: 'Not your dataset' };
  if (new Set(datasets.map(({ embeddingModel }) => embeddingModel)).size > 1) {
    return { code: 102, message: 'The datasets have different embedding models' };
  }
  const chunks = datasets
    .flatMap((dataset) => dataset.chunks)
    .map(({ document, text, page }) => ({
      content: text,
      document_keyword: document,
      similarity: shareOfWords(asked.question, text),
      positions: page ? [[page, 0, 0, 0, 0]] : [''],
    }))
    .filter(({ similarity }) => similarity > 0)
    .sort((a, b) => b.similarity - a.similarity);
  return { code: 0, data: { chunks: chunks.slice(0, asked.page_size ?? 30), total: chunks.length } };
}
