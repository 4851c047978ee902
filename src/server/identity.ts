// Who is calling, from what the gate proved and what the request's headers say.
import { createHash } from 'node:crypto';
import type { IsomorphicHeaders } from '@modelcontextprotocol/sdk/types.js';
import { decodeJwt } from 'jose/jwt/decode';
import type { Caller } from '../core/call.js';

/** What the gate proved about one HTTP request. */
export interface Credential {
  /** The subject of a verified token. */
  subject?: string;
  /** Identifies the API key that was presented. */
  keyName?: string;
  roles: readonly string[];
}

export interface Identity {
  caller: Caller;
  userToken?: string;
  wantsConfirmation: boolean;
  /** LibreChat's ids, for the log. */
  correlation: { user_id?: string; conversation_id?: string; message_id?: string };
}

/** LibreChat sends a placeholder that it could not fill as empty or as `{{...}}`, the same for everyone. */
function headerOf(headers: IsomorphicHeaders, name: string): string | undefined {
  const value = headers[name]?.toString().trim();
  return value && !value.includes('{{') ? value : undefined;
}

export function userTokenOf(headers: IsomorphicHeaders): string | undefined {
  return headerOf(headers, 'x-argus-user-token')?.replace(/^bearer(\s+|$)/i, '') || undefined;
}

export function identify(
  headers: IsomorphicHeaders,
  credential: Credential | undefined,
  connectionId: string | undefined,
): Identity {
  const userId = headerOf(headers, 'x-librechat-user-id');
  const userToken = userTokenOf(headers);
  // The prefixes keep a header from posing as a verified subject or a key.
  const id =
    prefixed('oidc', credential?.subject) ??
    prefixed('librechat', userId) ??
    prefixed('token', userToken && claimedOwner(userToken)) ??
    prefixed('connection', connectionId) ??
    prefixed('key', credential?.keyName) ??
    'anonymous';
  return {
    caller: { id, roles: credential?.roles ?? [], keyName: credential?.keyName },
    userToken,
    wantsConfirmation: /^(true|1|yes)$/i.test(headerOf(headers, 'x-argus-confirm-writes') ?? ''),
    correlation: {
      user_id: userId,
      conversation_id: headerOf(headers, 'x-librechat-conversation-id'),
      message_id: headerOf(headers, 'x-librechat-message-id'),
    },
  };
}

function prefixed(kind: string, id: string | undefined): string | undefined {
  return id ? `${kind}:${id}` : undefined;
}

/** Issuer and subject survive a token refresh between preview and confirmation. */
function claimedOwner(token: string): string {
  try {
    const { iss, sub } = decodeJwt(token);
    if (typeof sub === 'string' && sub) return `${iss ?? ''}#${sub}`;
  } catch {
    // An opaque token has no claims.
  }
  return fingerprint(token);
}

export function fingerprint(secret: string): string {
  return createHash('sha256').update(secret).digest('hex').slice(0, 16);
}
