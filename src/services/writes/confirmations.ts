import { randomBytes } from 'node:crypto';
import { ArgusError } from '../../core/errors.js';
import { SECOND } from '../../core/time.js';
import type { Store } from '../../providers/store/types.js';
import { hashOf, type WritePlan } from './plan.js';

export const CONFIRMATION_SECONDS = 600;

/** Who asked for what. An id is good for this and nothing else. */
interface Proposal {
  tool: string;
  args: object;
  caller: string;
}

/** What the person saw in the preview. */
export interface Previewed {
  intentHash: string;
  step?: number;
}

export interface Confirmation extends Previewed {
  proposalHash: string;
}

export function previewedOf(plan: WritePlan): Previewed {
  return { intentHash: hashOf(plan.intent), step: plan.step };
}

export class Confirmations {
  constructor(private readonly store: Store) {}

  async issue(proposal: Proposal, plan: WritePlan): Promise<string> {
    const id = `confirm-${randomBytes(9).toString('base64url')}`;
    const pending: Confirmation = { proposalHash: hashOf(proposal), ...previewedOf(plan) };
    await this.store.offer(id, JSON.stringify(pending), CONFIRMATION_SECONDS * SECOND);
    return id;
  }

  /** Spends the id. */
  async take(id: string): Promise<Confirmation> {
    const stored = await this.store.take(id);
    if (!stored) throw refusal('This confirmation_id is unknown, already used or expired.');
    return JSON.parse(stored);
  }
}

export function assertIssuedFor(confirmation: Confirmation, proposal: Proposal): void {
  if (confirmation.proposalHash !== hashOf(proposal)) {
    throw refusal('This confirmation_id was issued for another tool, other arguments or another caller.');
  }
}

/** Refuses a plan that is no longer the one that was agreed to. */
export function assertAsPreviewed(plan: WritePlan, previewed: Previewed): void {
  if (hashOf(plan.intent) !== previewed.intentHash) {
    throw refusal('What would be written has changed since the preview.');
  }
  if ((plan.step ?? 0) > 2 * (previewed.step ?? Infinity)) {
    throw refusal(
      `The value has moved since the preview, and the step has more than doubled (${plan.preview}).`,
    );
  }
}

function refusal(reason: string): ArgusError {
  const fix = 'This call wrote nothing. Call again without confirmation_id for a new preview.';
  return new ArgusError('confirmation_invalid', `${reason} ${fix}`);
}
