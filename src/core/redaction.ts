// A secret is recognised by its own shape, or by the name that it is given. Every repetition in the
// patterns under secrets/ is bounded or cannot be tried twice, so that time grows only with the length of the text.
import { secretsInAddedBlocks, secretsInBlocks } from './secrets/blocks.js';
import type { Span } from './secrets/names.js';
import { shapesFor } from './secrets/shapes.js';
import { secretsInTables } from './secrets/tables.js';
import { secretsAfterNames, secretsOfVariables } from './secrets/values.js';
import { shorten } from './text.js';

export const REDACTED = '[redacted]';

/** Anything shorter also occurs in ordinary names and numbers, and hiding it there would falsify them. */
export const SHORTEST_MATCHED_SECRET = 6;

/** Enough beyond a cut for a secret that straddles it to be recognised. */
const LOOK_AHEAD = 4000;

const FINDERS = [
  secretsOfVariables,
  secretsAfterNames,
  secretsInBlocks,
  secretsInAddedBlocks,
  secretsInTables,
];

/**
 * Hides what looks like a credential in text from a log, a configuration file, a diff or a manual.
 * Every line stays a line, so the result can be matched with the original by position.
 */
export function redactText(text: string): string {
  return FINDERS.reduce(hideFound, shapesFor(text).reduce(hideShape, text));
}

/** The start of a text of any size. It is cut after redaction, because half a secret may not be recognised. */
export function redactedStart(text: string, maxLength: number): string {
  return shorten(redactText(text.slice(0, maxLength + LOOK_AHEAD)), maxLength);
}

function hideShape(text: string, shape: RegExp): string {
  return text.replace(shape, (match, kept: string) => kept + covered(match.slice(kept.length)));
}

function hideFound(text: string, secretsIn: (text: string) => Span[]): string {
  let hidden = '';
  let done = 0;
  for (const { start, end } of secretsIn(text)) {
    hidden += text.slice(done, start) + covered(text.slice(start, end));
    done = end;
  }
  return hidden + text.slice(done);
}

function covered(secret: string): string {
  return secret.replace(/[^\r\n]+/g, REDACTED);
}

/** Hides the known `secrets` in serialised JSON. It runs once, on every result and log line. */
export function hideSecrets(json: string, secrets: readonly string[]): string {
  const present = secrets.filter(
    (secret) =>
      secret.length >= SHORTEST_MATCHED_SECRET && json.includes(JSON.stringify(secret).slice(1, -1)),
  );
  if (present.length === 0) return json;
  const cover = (text: string): string =>
    present.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return JSON.stringify(JSON.parse(json), (_key, value) =>
    typeof value === 'string' ? cover(value) : value,
  );
}
