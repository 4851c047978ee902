// From the environment and `.env` to checked settings.
import { existsSync } from 'node:fs';
import { unescape as decodePercents } from 'node:querystring';
import envPaths from 'env-paths';
import { unique } from './collections.js';
import { ArgusError } from './errors.js';
import { SETTING_SCHEMAS, type Settings } from './settings.js';

export type Environment = Record<string, string | undefined>;

/** The process environment, over the `.env` file of the working directory. */
export async function readEnvironment(): Promise<Environment> {
  const file = existsSync('.env') ? await (await import('./env-file.js')).readEnvFile('.env') : {};
  return { ...inUpperCase(file), ...inUpperCase(process.env) };
}

/** Where a name is there in both spellings, the upper-case one wins. */
function inUpperCase(environment: Environment): Environment {
  return Object.fromEntries(
    Object.entries(environment).map(([name, value]) => {
      const upperCase = name.toUpperCase();
      return [upperCase, environment[upperCase] ?? value];
    }),
  );
}

/** An empty value means unset. The error lists every bad setting. */
export function parseSettings(environment: Environment): Settings {
  const settings: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [name, schema] of Object.entries(SETTING_SCHEMAS)) {
    const parsed = schema.safeParse(environment[name]?.trim() || undefined);
    if (parsed.success) settings[name] = parsed.data;
    else problems.push(`${name}: ${parsed.error.issues[0]?.message}`);
  }
  if (settings.ARGUS_OIDC_ISSUER && !String(settings.ARGUS_OIDC_AUDIENCE)) {
    problems.push(
      'ARGUS_OIDC_AUDIENCE: must be set, or a token made for any other application would be accepted',
    );
  }
  if (problems.length > 0) throw new ArgusError('invalid_settings', problems.join('\n'));
  return settings as Settings;
}

export function stateDirectory(settings: Pick<Settings, 'ARGUS_STATE_DIR'>): string {
  // What env-paths calls `log` is XDG_STATE_HOME on Linux.
  return settings.ARGUS_STATE_DIR ?? envPaths('argus', { suffix: '' }).log;
}

export interface ApiKey {
  key: string;
  name?: string;
  roles: string[];
}

export function apiKeysOf(settings: Pick<Settings, 'ARGUS_API_KEYS'>): ApiKey[] {
  return settings.ARGUS_API_KEYS.map((entry) => {
    const [name, key, roles] = entry.split(':');
    return key ? { key, name, roles: roles?.split('+') ?? [] } : { key: entry, roles: [] };
  });
}

/** Every configured credential, including passwords inside addresses. */
export function secretsOf(settings: Settings): string[] {
  const secrets = apiKeysOf(settings).map(({ key }) => key);
  for (const [name, value] of Object.entries(settings)) {
    if (typeof value === 'string' && /_(PASSWORD|TOKEN|API_KEY)$/.test(name)) secrets.push(value);
    for (const address of [value].flat()) {
      if (typeof address !== 'string' || !address.includes('@') || !URL.canParse(address)) continue;
      const { username, password } = new URL(address);
      const secret = password || username;
      secrets.push(secret, decodePercents(secret));
    }
  }
  return unique(secrets.filter(Boolean));
}
