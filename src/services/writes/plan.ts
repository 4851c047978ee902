import { createHash } from 'node:crypto';
import stableStringify from 'safe-stable-stringify';
import { toJson } from '../../core/json.js';
import type { WritePermit } from '../../core/permit.js';
import type { Rate } from '../../providers/store/types.js';

/**
 * What a write tool is about to do. Making a plan changes nothing; it is made again after a
 * confirmation, so its checks always see the present state.
 */
export interface WritePlan<Result = object> {
  /** In plain words: "Set QF12:CURRENT_SP from 10 A to 12 A". */
  preview: string;
  /** Further keys for the preview's result, such as a table of changes. */
  previewDetails?: Record<string, unknown>;
  /** The targets and intended values, which a confirmation binds. Never live readings or generated names. */
  intent: unknown;
  /** What will be overwritten, for the audit log. */
  previous?: unknown;
  /** The records that it writes. While a running job holds one, the write is refused as `busy`. */
  targets?: readonly string[];
  /** The site's rate limits that it counts against. */
  rates?: readonly Rate[];
  /** How far a value moves. A confirmation is void once this has more than doubled. */
  step?: number;
  /** It only stops work that is under way, which a broken store or audit log must not prevent. */
  onlyStops?: boolean;
  /** Runs once, after the audit record is stored. The caller's cancellation does not reach it. */
  apply(permit: WritePermit): Promise<Result>;
}

/** SHA-256 of a value, whatever the order of its keys. */
export function hashOf(value: unknown): string {
  const canonical = stableStringify(JSON.parse(toJson(value ?? null))) ?? '';
  return createHash('sha256').update(canonical).digest('hex');
}
