// Every PV write in ARGUS: checked first, put once, and read back.
import type { Call } from '../../core/call.js';
import { BackendError, configured } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { SECOND } from '../../core/time.js';
import { lazily } from '../../core/waiting.js';
import { EPICS, type Epics, type PvValue } from '../../providers/epics/types.js';
import type { Site } from '../site.js';
import { comparableValue, outcomeOf, type WriteOutcome } from './outcomes.js';
import type { WritePlan } from './plan.js';
import { compilePolicy, type WritePolicy } from './policy.js';
import { type CheckedWrite, checkWrites, type PvWriteRequest } from './pv-checks.js';
import { writeRejected } from './rejection.js';
import { shown } from './values.js';

const COMPLETION_WAIT_MS = 2 * SECOND;

export interface PvWriteResult {
  message: string;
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
    return checkWrites(
      requests,
      { epics: configured(this.needs.epics, EPICS), policy: await this.policy() },
      call,
    );
  }

  /** Sends the puts in order without waiting between them, then reads all back. One outcome per write. */
  async write(
    writes: readonly CheckedWrite[],
    permit: WritePermit,
    waitMs: number = COMPLETION_WAIT_MS,
  ): Promise<WriteOutcome[]> {
    const epics = configured(this.needs.epics, EPICS);
    // The prefix pins each put to the protocol over which it was checked.
    const pinned = ({ name, previous }: CheckedWrite): string =>
      `${previous.protocol}://${name.replace(/^\w+:\/\//, '')}`;
    const sent = await Promise.all(
      writes.map(async (write) => ({
        write,
        put: await epics.put(pinned(write), write.wire, permit, write.interrupts ? 0 : waitMs),
      })),
    );
    const asText = writes.some(({ value, previous }) => typeof value === 'string' && previous.isArray);
    const readings = await epics.read(writes.map(pinned), { fresh: true, asText });
    return sent.map(({ write, put }, index) => outcomeOf(write, put, readings[index]));
  }

  async planOne(request: PvWriteRequest, call: Call): Promise<WritePlan<PvWriteResult>> {
    const [write] = (await this.check([request], call)) as [CheckedWrite];
    const { name, record, previous, value } = write;
    const before = comparableValue(previous, value);
    const doubt = previous.severity === 'INVALID' ? ` (it is INVALID/${previous.status} now)` : '';
    return {
      preview: `Set ${name} from ${shown(before, previous.units)} to ${shown(value, previous.units)}${doubt}`,
      intent: { pv: name, record, value },
      previous: before,
      targets: write.targets,
      rates: write.rates,
      step: write.step,
      apply: async (permit) => {
        const [{ state, verified, readback, message }] = (await this.write([write], permit)) as [
          WriteOutcome,
        ];
        if (state === 'refused') throw writeRejected(`${message.replace(/\.$/, '')}.`);
        const result = { verified, outcome: state, previous_value: before, readback, units: previous.units };
        if (state === 'unknown') throw new BackendError(EPICS, 'timeout', message, result);
        return { message, ...result };
      },
    };
  }
}
