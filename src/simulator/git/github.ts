import { MEGABYTE } from '../../core/files.js';
import { toIsoSeconds } from '../../core/time.js';
import type { SimulatedReply, SimulatedRequest } from '../http-service.js';
import { changesOf, commitsFor, contentOf, hashOf, historyOf, issuesOf, pageOf } from './repository.js';
import type { SimulatedRepository } from './spec.js';

const NOT_FOUND = { status: 404, body: { message: 'Not Found' } };

export function answerAsGitHub(
  repositories: SimulatedRepository[],
  request: SimulatedRequest,
): SimulatedReply {
  const { path, query, headers } = request;
  if (!headers['user-agent']) return { status: 403, body: 'A User-Agent header is required.' };
  if (path === '/search/issues') return searchIssues(repositories, query);
  const [, name, kind, rest = ''] =
    /^\/repos\/([^/]+\/[^/]+)\/(contents|commits)(?:\/(.+))?$/.exec(path) ?? [];
  const repository = repositories.find((candidate) => candidate.name === name);
  if (!repository) return NOT_FOUND;
  if (kind === 'contents') return contents(repository, decodeURIComponent(rest), request);
  return rest ? commit(repository, rest, query) : commits(repository, query);
}

function contents(
  repository: SimulatedRepository,
  path: string,
  { query, headers }: SimulatedRequest,
): SimulatedReply {
  const history = historyOf(repository, query.get('ref')) ?? [];
  const content = contentOf(history, path);
  const inside = history
    .flatMap(({ files }) => Object.keys(files))
    .filter((file) => file.startsWith(`${path}/`));
  if (content === undefined)
    return inside.length > 0 ? { body: inside.map((file) => ({ path: file })) } : NOT_FOUND;
  if (headers.accept?.includes('.raw')) return { body: content };
  if (content.length > MEGABYTE) return { body: { sha: hashOf(content), encoding: 'none', content: '' } };
  const wrapped = Buffer.from(content).toString('base64').replace(/.{60}/g, '$&\n');
  return { body: { sha: hashOf(content), encoding: 'base64', content: wrapped } };
}

function commits(repository: SimulatedRepository, query: URLSearchParams): SimulatedReply {
  const history = historyOf(repository, query.get('sha'));
  if (!history) return NOT_FOUND;
  const { page, headers } = pageOf(commitsFor(history, query), query);
  const body = page.map(({ sha, message, author = 'operator', time }) => {
    const signature = { name: author, date: toIsoSeconds(time) };
    const html_url = `https://github.com/${repository.name}/commit/${sha}`;
    return { sha, html_url, commit: { message, author: signature, committer: signature } };
  });
  return { headers, body };
}

function commit(repository: SimulatedRepository, sha: string, query: URLSearchParams): SimulatedReply {
  const history = historyOf(repository, sha);
  if (!history) return { status: 422, body: { message: `No commit found for SHA: ${sha}` } };
  const { page, headers } = pageOf(changesOf(history), query);
  return {
    headers,
    body: { sha, files: page.map(({ path, ...change }) => ({ filename: path, ...change })) },
  };
}

/** As on GitHub, each unquoted `repo:` qualifier adds a repository to the search. */
function searchIssues(repositories: SimulatedRepository[], query: URLSearchParams): SimulatedReply {
  const parts: string[] = query.get('q')?.match(/"[^"]*"|\S+/g) ?? [];
  if (!parts.includes('is:issue')) return { status: 422, body: { message: 'The query must have is:issue' } };
  const words = parts.filter((part) => !/^\w+:/.test(part)).map((part) => part.replaceAll('"', ''));
  const closed = parts.some((part) => part.startsWith('state:')) ? parts.includes('state:closed') : undefined;
  const issues = repositories
    .filter(({ name }) => parts.includes(`repo:${name}`))
    .flatMap((repository) =>
      issuesOf(repository, words.join(' '), closed).map(
        ({ number, title, body, closed, labels = [], time }) => ({
          number,
          title,
          body: body ?? null,
          state: closed ? 'closed' : 'open',
          labels: labels.map((name) => ({ name })),
          html_url: `https://github.com/${repository.name}/issues/${number}`,
          created_at: toIsoSeconds(time),
          updated_at: toIsoSeconds(time),
        }),
      ),
    );
  const { page, headers } = pageOf(issues, query);
  return { headers, body: { total_count: issues.length, incomplete_results: false, items: page } };
}
