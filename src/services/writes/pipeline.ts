// The one path of every write: plan, confirm, check again, audit, apply.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Call } from '../../core/call.js';
import { ArgusError, messageOf, systemCodeOf } from '../../core/errors.js';
import type { Log } from '../../core/log.js';
import { issuePermit, type WritePermit } from '../../core/permit.js';
import type { Settings } from '../../core/settings.js';
import { listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { AuditLog } from '../../providers/store/audit-log.js';
import type { Hold, Store } from '../../providers/store/types.js';
import {
  assertAsPreviewed,
  assertIssuedFor,
  CONFIRMATION_SECONDS,
  type Confirmation,
  Confirmations,
  type Previewed,
  previewedOf,
} from './confirmations.js';
import { hashOf, type WritePlan } from './plan.js';
import { writeRejected } from './rejection.js';

/** How the person's agreement is obtained. `ask` resolves to whether they agreed. */
export type Consent = 'none' | 'two_step' | { ask(preview: string): Promise<boolean> };

interface WriteRequest {
  tool: string;
  /** Without the confirmation id, and tidied, so that `"5"` and 5 are the same argument. */
  args: object;
  /** The arguments as they were sent, which a preview echoes. */
  sent: object;
  consent: Consent;
  confirmation?: Confirmation;
  plan(call: Call): Promise<WritePlan>;
}

export interface ConfirmationRequired {
  status: 'confirmation_required';
  action: string;
  tool: string;
  arguments: object;
  confirmation_id: string;
  expires_in_seconds: number;
  next_step: string;
}

interface Needs {
  settings: Pick<Settings, 'ARGUS_READ_ONLY'>;
  store: Store;
  audit: AuditLog;
  log: Log;
}

export class WritePipeline {
  readonly confirmations: Confirmations;
  private readonly inFlight = new Set<Promise<object>>();
  private isClosing = false;

  constructor(private readonly needs: Needs) {
    this.confirmations = new Confirmations(needs.store);
  }

  assertWritable(): void {
    if (!this.needs.settings.ARGUS_READ_ONLY) return;
    throw new ArgusError('read_only', 'This server is read-only (ARGUS_READ_ONLY). Nothing was written.');
  }

  async run(request: WriteRequest, call: Call): Promise<object> {
    this.assertWritable();
    const { tool, args, consent, confirmation } = request;
    const proposal = { tool, args, caller: call.caller.id };
    if (confirmation) assertIssuedFor(confirmation, proposal);
    let previewed: Previewed | undefined = confirmation;

    if (!previewed && consent !== 'none') {
      const plan = await this.plan(request, call);
      if (consent === 'two_step') {
        return confirmationRequired(request, plan, await this.confirmations.issue(proposal, plan));
      }
      if (!(await consent.ask(plan.preview))) {
        throw new ArgusError(
          'confirmation_declined',
          `The user did not agree to: ${plan.preview}. Nothing was written.`,
        );
      }
      previewed = previewedOf(plan);
    }

    const plan = await this.plan(request, call);
    if (previewed) assertAsPreviewed(plan, previewed);
    // The last moment at which a caller can withdraw.
    call.signal.throwIfAborted();
    if (this.isClosing) throw shuttingDown();
    const applied = this.auditAndApply(request, plan, call, previewed !== undefined);
    this.inFlight.add(applied);
    return applied.finally(() => this.inFlight.delete(applied));
  }

  /** Refuses new writes, and waits for those under way. */
  async drain(): Promise<void> {
    this.isClosing = true;
    await Promise.allSettled(this.inFlight);
  }

  private async plan(request: WriteRequest, call: Call): Promise<WritePlan> {
    // Cancellation reaches the planning only, because `apply` goes on using the same call.
    const planning = new AbortController();
    const abort = (): void => planning.abort(call.signal.reason);
    setMaxListeners(0, planning.signal);
    call.signal.addEventListener('abort', abort);
    const plan = await request
      .plan({ ...call, signal: planning.signal, fresh: true })
      .finally(() => call.signal.removeEventListener('abort', abort));
    // Asked even with no targets: a store that is down must refuse every write.
    if (!plan.onlyStops) assertNotHeld(await this.needs.store.holds(plan.targets ?? []));
    return plan;
  }

  private async auditAndApply(
    request: WriteRequest,
    plan: WritePlan,
    call: Call,
    confirmed: boolean,
  ): Promise<object> {
    await this.spendRates(plan);
    const permit = this.permitFor(request.tool, call);
    const logLoss = (error: unknown): void =>
      this.needs.log.error({ write_id: permit.id, error: messageOf(error) }, 'not audited');
    const audited = permit.record('intent', {
      confirmed,
      action: plan.preview,
      arguments: request.args,
      targets: plan.targets,
      intent: plan.intent,
      sha256: hashOf(plan.intent),
      previous: plan.previous,
    });
    await (plan.onlyStops ? audited.catch(logLoss) : audited);
    // The write has happened by then, so a lost outcome record must not turn it into an error.
    const recordOutcome = (outcome: Record<string, unknown>): Promise<void> =>
      permit.record('outcome', outcome).catch(logLoss);
    try {
      const result = await plan.apply(permit);
      await recordOutcome({ result });
      return result;
    } catch (error) {
      const code = error instanceof ArgusError ? error.code : 'internal_error';
      await recordOutcome({ error: { code, message: messageOf(error) } });
      throw error;
    }
  }

  private async spendRates({ rates = [] }: WritePlan): Promise<void> {
    const exhausted = rates.length > 0 ? await this.needs.store.spend(rates) : undefined;
    if (!exhausted) return;
    const seconds = Math.ceil(exhausted.retryInMs / SECOND);
    throw writeRejected(
      `Too frequent for the site's rate limit (${exhausted.key}). Try again in ${seconds} s.`,
    );
  }

  private permitFor(tool: string, { caller }: Call): WritePermit {
    const id = randomUUID();
    const record = async (event: string, details: Record<string, unknown>): Promise<void> => {
      try {
        await this.needs.audit.append({
          id,
          event,
          tool,
          caller: caller.id,
          key: caller.keyName,
          ...details,
        });
      } catch (error) {
        throw new ArgusError(
          'audit_unavailable',
          `The audit log cannot be written (${systemCodeOf(error) ?? messageOf(error)}), so the write was refused. ` +
            'Free some space, or correct ARGUS_STATE_DIR.',
        );
      }
    };
    return issuePermit({ id, record });
  }
}

export function shuttingDown(): ArgusError {
  return new ArgusError('shutting_down', 'The server is stopping. Nothing was written.');
}

export function assertNotHeld(holds: readonly Hold[]): void {
  const [first] = holds;
  if (!first) return;
  throw new ArgusError(
    'busy',
    `The running job ${first.owner} holds ${listed(holds.map(({ target }) => target))}. Nothing was written. ` +
      'Wait for it with job_status, or stop it with cancel_job.',
    { job_id: first.owner },
  );
}

function confirmationRequired(request: WriteRequest, plan: WritePlan, id: string): ConfirmationRequired {
  return {
    status: 'confirmation_required',
    action: plan.preview,
    tool: request.tool,
    arguments: request.sent,
    confirmation_id: id,
    expires_in_seconds: CONFIRMATION_SECONDS,
    next_step:
      'Nothing has been changed. Show this action to the user and wait for their answer. Only if they agree, ' +
      `call ${request.tool} again with the same arguments plus this confirmation_id.`,
    ...plan.previewDetails,
  };
}
