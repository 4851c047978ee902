import { toIso } from '../../core/time.js';
import type { SimulatedReply, SimulatedRequest } from '../http-service.js';
import { changesOf, commitsFor, contentOf, hashOf, historyOf, issuesOf, pageOf } from './repository.js';
import type { SimulatedRepository } from './spec.js';

const NOT_FOUND = { status: 404, body: { message: '404 Not Found' } };

/** A project or file path is one segment here, so its slashes must be encoded. */
export function answerAsGitLab(
  repositories: SimulatedRepository[],
  { path, query }: SimulatedRequest,
): SimulatedReply {
  const [name, area, kind, subject, rest] = path.split('/').slice(4).map(decodeURIComponent);
  const repository = repositories.find((candidate) => candidate.name === name);
  if (!repository) return NOT_FOUND;
  if (area === 'issues') return issues(repository, query);
  if (kind === 'files' && subject && !rest) return file(repository, subject, query.get('ref'));
  if (kind === 'commits') return subject ? diff(repository, subject, query) : commits(repository, query);
  return NOT_FOUND;
}

function file(repository: SimulatedRepository, path: string, ref: string | null): SimulatedReply {
  if (!ref) return { status: 400, body: { error: 'ref is missing' } };
  const content = contentOf(historyOf(repository, ref) ?? [], path);
  if (content === undefined) return NOT_FOUND;
  return {
    body: { blob_id: hashOf(content), encoding: 'base64', content: Buffer.from(content).toString('base64') },
  };
}

function commits(repository: SimulatedRepository, query: URLSearchParams): SimulatedReply {
  const { page, headers } = pageOf(
    commitsFor(historyOf(repository, query.get('ref_name')) ?? [], query),
    query,
  );
  const body = page.map(({ sha, message, author = 'operator', time }) => ({
    id: sha,
    message: `${message}\n`,
    author_name: author,
    committed_date: toIso(time).replace('Z', '+00:00'),
    web_url: `https://gitlab.example.org/${repository.name}/-/commit/${sha}`,
  }));
  return { headers, body };
}

function diff(repository: SimulatedRepository, sha: string, query: URLSearchParams): SimulatedReply {
  const history = historyOf(repository, sha);
  if (!history) return NOT_FOUND;
  const { page, headers } = pageOf(changesOf(history), query);
  const body = page.map(({ path, patch, status }) => ({
    old_path: path,
    new_path: path,
    diff: patch,
    new_file: status === 'added',
    deleted_file: status === 'removed',
  }));
  return { headers, body };
}

function issues(repository: SimulatedRepository, query: URLSearchParams): SimulatedReply {
  const state = query.get('state');
  if (state === 'open') return { status: 400, body: { error: 'state does not have a valid value' } };
  const found = issuesOf(repository, query.get('search') ?? '', state ? state === 'closed' : undefined);
  const { page, headers } = pageOf(found, query);
  const body = page.map(({ number, title, body, closed, labels = [], time }) => ({
    id: 9000 + number,
    iid: number,
    title,
    description: body ?? null,
    state: closed ? 'closed' : 'opened',
    labels,
    web_url: `https://gitlab.example.org/${repository.name}/-/issues/${number}`,
    created_at: toIso(time),
    updated_at: toIso(time),
  }));
  return { headers, body };
}
