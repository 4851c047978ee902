// The one gate to GitHub and GitLab. A request is always built from an entry of GIT_DEFAULT_REPOS and
// sent to that host's configured API, never to an address that a caller gave.
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { invalid } from '../../core/errors.js';
import { decodeText, MEGABYTE } from '../../core/files.js';
import type { Settings } from '../../core/settings.js';
import { counted, listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { GitHub } from './github.js';
import { GitLab } from './gitlab.js';
import { describe, type GitHost, type Location } from './host.js';
import { isSpellingOf, parseRemote, type Remote, unsupportedHost } from './remotes.js';
import {
  BEAMLINE_FILE,
  type Commit,
  type CommitQuery,
  type FileAddress,
  type FileChange,
  type Git,
  type GitFile,
  type Issue,
  type IssueQuery,
  type Listing,
} from './types.js';

const MAX_FILE_BYTES = 8 * MEGABYTE;
const CACHE_BYTES = 24 * MEGABYTE;
/** What a cached record counts for beside its text. */
const RECORD_BYTES = 500;

class Repositories implements Git {
  readonly repositories: readonly string[];
  private readonly remotes: Remote[];
  private readonly hosts: { github: GitHost; gitlab?: GitHost };
  private readonly files: Cache<GitFile>;
  private readonly histories: Cache<Listing<Commit>>;
  private readonly diffs: Cache<Listing<FileChange>>;

  constructor(
    private readonly settings: Settings,
    http: HttpConnections,
  ) {
    this.remotes = settings.GIT_DEFAULT_REPOS.map((address) => parseRemote(address, settings));
    this.repositories = this.remotes.map(({ address }) => address);
    const { GITLAB_BASE_URL: gitlabUrl, GITLAB_TOKEN: gitlabToken } = settings;
    this.hosts = {
      github: new GitHub(http, settings.GITHUB_BASE_URL, settings.GITHUB_TOKEN),
      gitlab: gitlabUrl ? new GitLab(http, gitlabUrl, gitlabToken) : undefined,
    };
    const cacheOf = <T>(textsOf: (value: T) => (string | null)[]): Cache<T> =>
      new Cache<T>({
        ttlMs: settings.CACHE_KNOWLEDGE_TTL_SECONDS * SECOND,
        maxSize: CACHE_BYTES,
        sizeOf: (value) =>
          textsOf(value).reduce((sum, text) => sum + RECORD_BYTES + (text?.length ?? 0), RECORD_BYTES),
      });
    this.files = cacheOf(({ content }) => [content]);
    this.histories = cacheOf(({ items }) => items.map(({ message }) => message));
    this.diffs = cacheOf(({ items }) => items.map(({ patch }) => patch));
  }

  resolve(repo: string | undefined): string {
    return this.find(repo).address;
  }

  async file(address: FileAddress, read: ReadOptions): Promise<GitFile> {
    const { repo, host, at } = this.locate(address);
    return this.files.get(JSON.stringify([repo, at]), read, async (signal) => {
      const { bytes, sha } = await host.file(at, { ...read, signal });
      if (bytes.length > MAX_FILE_BYTES) {
        throw invalid(`${describe(at)} has ${bytes.length} bytes, and the limit is ${MAX_FILE_BYTES}.`);
      }
      const content = decodeText(bytes);
      if (content.includes('\0')) throw invalid(`${describe(at)} is not text, so it cannot be read.`);
      return { repo, path: at.path, ref: at.ref ?? 'HEAD', content, sha };
    });
  }

  async commits(query: CommitQuery, read: ReadOptions): Promise<Listing<Commit>> {
    const { window, limit } = query;
    const { repo, host, at } = this.locate(query);
    if (window) {
      // Not cached: a window asks what has just changed.
      const { items, more } = await host.commits(at, query, read);
      return { items: items.filter(({ time }) => time >= window.start && time <= window.end), more };
    }
    return this.histories.get(JSON.stringify([repo, at, limit]), read, (signal) =>
      host.commits(at, query, { ...read, signal }),
    );
  }

  async changes(repo: string | undefined, sha: string, read: ReadOptions): Promise<Listing<FileChange>> {
    const remote = this.find(repo);
    return this.diffs.get(JSON.stringify([remote.address, sha]), read, (signal) =>
      this.hostOf(remote).changes(remote.project, sha, { ...read, signal }),
    );
  }

  async issues(query: IssueQuery, read: ReadOptions): Promise<Listing<Issue>> {
    const remote = this.find(query.repo);
    return this.hostOf(remote).issues(remote.project, query, read);
  }

  async check(read: ReadOptions): Promise<string> {
    await Promise.all(
      this.repositories.map((repo) => this.commits({ repo, path: BEAMLINE_FILE, limit: 1 }, read)),
    );
    return `Can read ${counted(this.repositories.length, 'repository', 'repositories')}.`;
  }

  private find(repo: string | undefined): Remote {
    const asked = parseRemote(repo ?? this.repositories[0] ?? '', this.settings);
    const [known, other] = this.remotes.filter((remote) => isSpellingOf(asked, remote));
    if (known && (!other || asked.hostname)) return known;
    if (asked.hostname && !asked.host) throw unsupportedHost(asked);
    const problem = known
      ? 'fits several repositories'
      : 'is not in GIT_DEFAULT_REPOS, so it may not be read';
    throw invalid(`${asked.address} ${problem}. Choose from ${listed(this.repositories)}.`);
  }

  private hostOf(remote: Remote): GitHost {
    const host = remote.host && this.hosts[remote.host];
    if (!host) throw unsupportedHost(remote);
    return host;
  }

  private locate({ repo, path, ref = 'HEAD' }: FileAddress): { repo: string; host: GitHost; at: Location } {
    const remote = this.find(repo);
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    if (parts.length === 0 || parts.includes('..')) {
      throw invalid(`"${path}" is not a path in the repository. Give one such as ${BEAMLINE_FILE}.`);
    }
    const chosen = ref === 'HEAD' ? this.settings.GIT_DEFAULT_REF : ref;
    const at = {
      project: remote.project,
      path: parts.join('/'),
      ref: chosen === 'HEAD' ? undefined : chosen,
    };
    return { repo: remote.address, host: this.hostOf(remote), at };
  }
}

export function createGit(needs: { settings: Settings; http: HttpConnections }): Git | undefined {
  const { settings, http } = needs;
  return settings.GIT_DEFAULT_REPOS.length > 0 ? new Repositories(settings, http) : undefined;
}
