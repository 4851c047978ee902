// The one gate that every HTTP request but /healthz passes.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { type ApiKey, apiKeysOf } from '../../core/environment.js';
import type { Settings } from '../../core/settings.js';
import type { HttpConnections } from '../../providers/http/connections.js';
import { type Credential, fingerprint, userTokenOf } from '../identity.js';
import { foreignHeader, type HostRules, isLoopback } from './hosts.js';
import { OidcVerifier } from './oidc.js';
import { HttpRefusal } from './replies.js';

const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]+$/;

export class Gate {
  /** Made when the server is reachable from outside and no other credential is configured. */
  readonly launchKey?: string;
  private readonly hosts: HostRules;
  private readonly keys: (ApiKey & { digest: Buffer })[];
  private readonly oidc?: OidcVerifier;
  private readonly needsCredential: boolean;

  constructor(settings: Settings, http: HttpConnections) {
    const { ARGUS_OIDC_ISSUER: issuer, ARGUS_OIDC_AUDIENCE: audiences } = settings;
    this.oidc = issuer ? new OidcVerifier(http, issuer, audiences) : undefined;
    this.hosts = { onLoopback: isLoopback(settings.ARGUS_SSE_HOST), allowed: settings.ARGUS_ALLOWED_HOSTS };
    const keys = apiKeysOf(settings);
    const isConfigured = keys.length > 0 || issuer !== undefined;
    this.needsCredential = settings.ARGUS_AUTH !== 'none' && (isConfigured || !this.hosts.onLoopback);
    if (this.needsCredential && !isConfigured) {
      this.launchKey = randomBytes(32).toString('base64url');
      keys.push({ key: this.launchKey, name: 'launch', roles: [] });
    }
    this.keys = keys.map((key) => ({ ...key, digest: digestOf(key.key) }));
  }

  async admit(headers: IncomingHttpHeaders): Promise<Credential> {
    const foreign = foreignHeader(headers, this.hosts);
    if (foreign)
      throw new HttpRefusal(403, `This ${foreign} is not allowed. List it in ARGUS_ALLOWED_HOSTS.`);

    const bearer = /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
    const key = bearer === undefined ? undefined : this.keyFor(bearer);
    const isAdmitted = key !== undefined || !this.needsCredential;
    const signedIn = await this.firstVerified([userTokenOf(headers), key ? undefined : bearer]).catch(() => {
      // A key stays good while the issuer is away; only the token's roles are lost.
      if (!isAdmitted)
        throw new HttpRefusal(503, 'The sign-in service cannot be reached to verify the token.');
      return undefined;
    });
    if (!isAdmitted && !signedIn) {
      const message = 'Send an API key, or a valid and unexpired token, as Authorization: Bearer.';
      throw new HttpRefusal(401, message, { 'www-authenticate': 'Bearer realm="argus"' });
    }
    return {
      subject: signedIn?.subject,
      keyName: key && (key.name ?? fingerprint(key.key)),
      roles: [...(signedIn?.roles ?? []), ...(key?.roles ?? [])],
    };
  }

  private keyFor(presented: string): ApiKey | undefined {
    const digest = digestOf(presented);
    return this.keys.find((key) => timingSafeEqual(key.digest, digest));
  }

  private async firstVerified(tokens: (string | undefined)[]): Promise<Credential | undefined> {
    for (const token of tokens) {
      const verified = token && JWT_SHAPE.test(token) ? await this.oidc?.verify(token) : undefined;
      if (verified) return verified;
    }
    return undefined;
  }
}

/** Digests have one length, which a constant-time comparison needs. */
function digestOf(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}
