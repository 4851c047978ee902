// Services name the credential that they refuse, in forms that no pattern would recognise.
import { REDACTED, SHORTEST_MATCHED_SECRET } from '../../core/redaction.js';
import type { RequestHeaders } from './requests.js';

/** The body of an error reply, without the credentials that its request carried. */
export function withoutCredentials(body: Buffer, headers: RequestHeaders): Buffer {
  const spellings = [headers.authorization, headers['private-token']]
    .flatMap((header) => (header ? secretsIn(header) : []))
    .filter((secret) => secret.length >= SHORTEST_MATCHED_SECRET)
    .flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret])
    .filter((spelling) => body.includes(spelling));
  if (spellings.length === 0) return body;
  return Buffer.from(spellings.reduce((text, secret) => text.replaceAll(secret, REDACTED), body.toString()));
}

function secretsIn(header: string): string[] {
  const credential = header.slice(header.indexOf(' ') + 1);
  if (!header.startsWith('Basic ')) return [credential];
  const account = Buffer.from(credential, 'base64').toString();
  return [credential, account.slice(account.indexOf(':') + 1)];
}
