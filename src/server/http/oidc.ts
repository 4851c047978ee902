import {
  createRemoteJWKSet,
  customFetch,
  errors,
  type JWTPayload,
  type JWTVerifyGetKey,
  jwtVerify,
} from 'jose';
import * as z from 'zod';
import type { Backend } from '../../core/errors.js';
import { lazily } from '../../core/waiting.js';
import type { HttpConnections } from '../../providers/http/connections.js';
import { RestClient } from '../../providers/http/rest-client.js';
import type { Credential } from '../identity.js';

const ISSUER: Backend = { code: 'oidc', label: 'The sign-in service', setting: 'ARGUS_OIDC_ISSUER' };
const CLOCK_TOLERANCE_SECONDS = 5;
/** A token signed with a new key is refused for at most this long after the keys were last read. */
const KEY_REFRESH_MS = 5000;

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url() });
const names = z.array(z.string()).catch([]);
const withRoles = z.object({ roles: names }).catch({ roles: [] });

/** Verifies access tokens against the issuer's published keys. */
export class OidcVerifier {
  constructor(
    private readonly http: HttpConnections,
    private readonly issuer: string,
    private readonly audiences: string[],
  ) {}

  private readonly discovered = lazily(async (): Promise<{ issuer: string; keys: JWTVerifyGetKey }> => {
    const base = this.issuer.replace(/\/$/, '');
    const { issuer, jwks_uri } = await this.fetchJson(
      `${base}/.well-known/openid-configuration`,
      discoverySchema,
    );
    const keys = createRemoteJWKSet(new URL(jwks_uri), {
      cooldownDuration: KEY_REFRESH_MS,
      [customFetch]: async (url) =>
        Response.json(await this.fetchJson(url, z.object({ keys: z.array(z.unknown()) }))),
    });
    return { keys, issuer: issuer.replace(/\/$/, '') === base ? issuer : this.issuer };
  });

  /** Undefined for a token that is not valid. Throws when the issuer cannot be asked. */
  async verify(token: string): Promise<Credential | undefined> {
    const { issuer, keys } = await this.discovered();
    try {
      const { payload } = await jwtVerify(token, keys, {
        issuer,
        audience: this.audiences,
        requiredClaims: ['sub', 'exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      return { subject: payload.sub, roles: this.rolesOf(payload) };
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }

  private rolesOf(claims: JWTPayload): string[] {
    const byClient = z.record(z.string(), withRoles).catch({}).parse(claims.resource_access);
    return [
      ...names.parse(claims.roles),
      ...names.parse(claims.groups),
      ...withRoles.parse(claims.realm_access).roles,
      ...this.audiences.flatMap((audience) => byClient[audience]?.roles ?? []),
    ];
  }

  private fetchJson<T>(address: string, schema: z.ZodType<T>): Promise<T> {
    const { origin, pathname, search } = new URL(address);
    return new RestClient(this.http, { backend: ISSUER, baseUrl: origin }).json(
      { path: pathname + search },
      schema,
    );
  }
}
