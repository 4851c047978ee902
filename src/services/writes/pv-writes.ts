// Every PV write in ARGUS: checked first, put once, and read back.
import type { Call, ReadOptions } from '../../core/call.js';
import { BackendError, configured } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { SECOND } from '../../core/time.js';
import { lazily } from '../../core/waiting.js';
import { EPICS, type Epics, type PvValue } from '../../providers/epics/types.js';
import type { Site } from '../site.js';
import { PROBE_MS } from '../supplies.js';
import { comparableValue, outcomeOf, type WriteOutcome } from './outcomes.js';
import type { WritePlan } from './plan.js';
import { compilePolicy, type WritePolicy } from './policy.js';
import { type CheckedWrite, checkWrites, type PvWriteRequest } from './pv-checks.js';
import { writeRejected } from './rejection.js';
import { type SwitchCheck, switchHazard } from './switching.js';
import { shown } from './values.js';

const COMPLETION_WAIT_MS = 2 * SECOND;

export interface PvWriteResult {
  message: string;
  /** Present when a supply was switched under current. */
  warning?: string;
  verified: boolean;
  outcome: WriteOutcome['state'];
  previous_value: PvValue;
  readback: PvValue;
  units?: string;
}

export class PvWrites {
  private readonly policy: () => Promise<WritePolicy>;

  constructor(private readonly needs: { epics: Epics | undefined; site: Site }) {
    this.policy = lazily(() => compilePolicy(needs.site.write_policy));
  }

  /** Runs the always-on checks and the site's policy. One failure refuses all, as `pv_write_rejected`. */
  async check(requests: readonly PvWriteRequest[], call: Call): Promise<CheckedWrite[]> {
    return checkWrites(requests, { epics: this.epics, policy: await this.policy() }, call);
  }

  async checkOne(request: PvWriteRequest, call: Call): Promise<CheckedWrite> {
    const [write] = await this.check([request], call);
    return write as CheckedWrite;
  }

  switchHazard(write: CheckedWrite, check: SwitchCheck): Promise<string | undefined> {
    return switchHazard(write, this.epics, check);
  }

  /** Only a warning, because an operator must always be able to switch a supply off at once. */
  async switchWarning(write: CheckedWrite, { signal }: ReadOptions): Promise<string | undefined> {
    const hazard = await this.switchHazard(write, { signal, patienceMs: PROBE_MS });
    return hazard && `${hazard}, and switching it off or reversing it under current can damage it`;
  }

  /** Sends the puts in order without waiting between them, then reads all back. One outcome per write. */
  async write(writes: readonly CheckedWrite[], permit: WritePermit): Promise<WriteOutcome[]> {
    const { epics } = this;
    const sent = await Promise.all(
      writes.map(async (write) => {
        const waitMs = write.interrupts ? 0 : COMPLETION_WAIT_MS;
        return { write, put: await epics.put(pinnedName(write), write.wire, permit, waitMs) };
      }),
    );
    const asText = writes.some(({ value, previous }) => typeof value === 'string' && previous.isArray);
    const readings = await epics.read(writes.map(pinnedName), { fresh: true, asText });
    return sent.map(({ write, put }, index) => outcomeOf(write, put, readings[index]));
  }

  async writeOne(write: CheckedWrite, permit: WritePermit): Promise<WriteOutcome> {
    const [outcome] = await this.write([write], permit);
    return outcome as WriteOutcome;
  }

  async planOne(request: PvWriteRequest, call: Call): Promise<WritePlan<PvWriteResult>> {
    const write = await this.checkOne(request, call);
    const warning = await this.switchWarning(write, call);
    const { name, record, previous, value } = write;
    const { units } = previous;
    const before = comparableValue(previous, value);
    const doubt = previous.severity === 'INVALID' ? ` (it is INVALID/${previous.status} now)` : '';
    const action = `Set ${name} from ${shown(before, units)} to ${shown(value, units)}${doubt}`;
    return {
      preview: warning ? `${action}. Warning: ${warning}` : action,
      intent: { pv: name, record, value },
      previous: before,
      targets: write.targets,
      rates: write.rates,
      step: write.step,
      apply: async (permit) => {
        const { state, verified, readback, message } = await this.writeOne(write, permit);
        if (state === 'refused') throw writeRejected(`${message.replace(/\.$/, '')}.`);
        const result = { warning, verified, outcome: state, previous_value: before, readback, units };
        if (state === 'unknown' || state === 'unverified') {
          throw new BackendError(EPICS, 'timeout', message, result);
        }
        return { message, ...result };
      },
    };
  }

  private get epics(): Epics {
    return configured(this.needs.epics, EPICS);
  }
}

/** The prefix keeps a put on the protocol over which it was checked. */
function pinnedName({ name, previous }: CheckedWrite): string {
  return `${previous.protocol}://${name.replace(/^\w+:\/\//, '')}`;
}
