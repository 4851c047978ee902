// One server that answers as GitLab under /api/v4, and as GitHub elsewhere.
import { SECOND } from '../../core/time.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, type SimulatedRequest, serveHttp } from '../http-service.js';
import { answerAsGitHub } from './github.js';
import { answerAsGitLab } from './gitlab.js';
import type { GitSpec } from './spec.js';

const GITHUB_TOKEN = 'simulated-github-token';
const GITLAB_TOKEN = 'simulated-gitlab-token';

interface SimulatedGit extends SimulatedBackend {
  service: HttpService;
  /** Read anew for each request, so a test may change it. */
  state: GitSpec;
}

export async function startGit(state: GitSpec): Promise<SimulatedGit> {
  const service = await serveHttp((request) => answer(state, request));
  const addresses = state.repositories
    .filter(({ unlisted }) => !unlisted)
    .map(({ host, name }) => `${host === 'github' ? 'https://github.com' : service.url}/${name}.git`);
  const env = {
    GIT_DEFAULT_REPOS: addresses.join(','),
    GITHUB_BASE_URL: service.url,
    GITHUB_TOKEN,
    GITLAB_BASE_URL: service.url,
    GITLAB_TOKEN,
  };
  return { service, state, env, close: service.close };
}

function answer({ repositories, limitedUntil = 0 }: GitSpec, request: SimulatedRequest): SimulatedReply {
  const isGitLab = request.path.startsWith('/api/v4/');
  const { authorization, 'private-token': privateToken } = request.headers;
  const isKnown = isGitLab ? privateToken === GITLAB_TOKEN : authorization === `Bearer ${GITHUB_TOKEN}`;
  if (!isKnown) return { status: 401, body: { message: 'Bad credentials' } };
  if (Date.now() < limitedUntil) return rateLimited(isGitLab, limitedUntil);
  const hosted = repositories.filter(({ host }) => host === (isGitLab ? 'gitlab' : 'github'));
  return isGitLab ? answerAsGitLab(hosted, request) : answerAsGitHub(hosted, request);
}

function rateLimited(isGitLab: boolean, until: number): SimulatedReply {
  if (isGitLab) {
    return { status: 429, headers: { 'retry-after': String(Math.ceil((until - Date.now()) / SECOND)) } };
  }
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(until / SECOND)) };
  return { status: 403, headers, body: { message: 'API rate limit exceeded' } };
}
