// From the ways in which people write a repository's address to the host and project that it names.
import { ArgusError } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';

type HostSettings = Pick<Settings, 'GITHUB_BASE_URL' | 'GITLAB_BASE_URL'>;

export interface Remote {
  /** As it was written, less any credentials. */
  address: string;
  /** Undefined on a server that is neither the GitHub nor the GitLab of the settings. */
  host: 'github' | 'gitlab' | undefined;
  /** Undefined for a bare name such as `controls/beamline`. */
  hostname: string | undefined;
  project: string;
}

/** `git@host:group/name.git`, or `host.domain/group/name`. */
const WITHOUT_SCHEME = /^(?:[\w.-]+@)?([\w.-]+(?=:(?!\/\/))|[\w-]+\.[\w.-]+(?=\/))[:/]/;
/** A user and a password, which may hold "/" but does not read as a port; or a token alone. */
const CREDENTIALS = /^(https?:\/\/)(?:[^/:]*:(?!\d{1,5}\/).*|[^/]*)@/i;

export function parseRemote(written: string, settings: HostSettings): Remote {
  const address = written.replace(CREDENTIALS, '$1');
  const asUrl = address.replace(WITHOUT_SCHEME, 'ssh://$1/');
  if (!URL.canParse(asUrl))
    return { address, host: undefined, hostname: undefined, project: projectIn(address) };
  const url = new URL(asUrl);
  const hostname = url.hostname.toLowerCase();
  const isOn = (base: URL): boolean =>
    hostname === base.hostname && (url.port === base.port || url.port === '' || url.protocol === 'ssh:');

  const gitlab = settings.GITLAB_BASE_URL ? new URL(settings.GITLAB_BASE_URL) : undefined;
  if (gitlab && isOn(gitlab)) {
    // GitLab may be served under a path, which its web addresses have and its SSH ones lack.
    const isUnderBase = url.pathname.startsWith(`${gitlab.pathname}/`);
    const path = isUnderBase ? url.pathname.slice(gitlab.pathname.length) : url.pathname;
    return { address, host: 'gitlab', hostname, project: projectIn(path) };
  }
  const isGitHub = /^(www\.)?github\.com$/.test(hostname) || isOn(new URL(settings.GITHUB_BASE_URL));
  return { address, host: isGitHub ? 'github' : undefined, hostname, project: projectIn(url.pathname) };
}

function projectIn(path: string): string {
  const parts = path.split('/').filter(Boolean);
  return parts.join('/').replace(/\.git$/i, '');
}

/** True when `asked` is the same repository, or a bare name that it ends in. */
export function isSpellingOf(asked: Remote, known: Remote): boolean {
  const [askedPath, knownPath] = [`/${asked.project}`.toLowerCase(), `/${known.project}`.toLowerCase()];
  if (asked.hostname === undefined) return knownPath.endsWith(askedPath);
  const isSameServer = known.host ? asked.host === known.host : asked.hostname === known.hostname;
  return isSameServer && askedPath === knownPath;
}

export function unsupportedHost({ address }: Remote): ArgusError {
  const fix = 'Give the full address of a repository on github.com or on the host in GITLAB_BASE_URL.';
  return new ArgusError('unsupported_git_host', `${address} is not on a known git host. ${fix}`);
}
