import type { ReadOptions } from '../../core/call.js';
import { SECOND } from '../../core/time.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import type { ResolvedDevice } from '../devices/types.js';
import { Admission } from './admission.js';
import { Instruments } from './instruments.js';
import { Investigation, type Lead } from './investigation.js';
import { ALL_LEADS, QUICK_LEADS } from './leads/index.js';
import { bareDevice, type Needs } from './needs.js';
import { beamlineStatus, machineSummary } from './overview.js';
import { precedentsOf } from './precedents.js';
import { diagnosisReport, statusReport } from './report.js';
import type { DeviceDiagnosis, Diagnosis } from './types.js';
import { isFault } from './verdict.js';

const USUAL_LIMIT_MS = 3 * SECOND;

export interface DiagnosisServices {
  diagnosis: Diagnosis;
}

export function createDiagnosisServices(needs: Needs): DiagnosisServices {
  const instruments = new Instruments(needs);
  const admission = new Admission();

  async function investigate(
    name: string,
    leads: readonly Lead[],
    limitMs: number,
    read: ReadOptions,
  ): Promise<Investigation> {
    read.signal?.throwIfAborted();
    const fanOut = instruments.runner.fanOut(read, limitMs);
    const device = await within(fanOut.remainingMs(), needs.devices.resolve(name, read));
    const investigation = new Investigation(
      device === TIMED_OUT ? unresolved(name) : device,
      instruments,
      fanOut,
    );
    if (device === TIMED_OUT)
      investigation.unseen.set('the device', 'It was not found in time. A larger timeout_s waits longer.');
    await investigation.pursue(leads);
    return investigation;
  }

  return {
    diagnosis: {
      async diagnose(name, { timeoutMs = USUAL_LIMIT_MS, full = false }, read): Promise<DeviceDiagnosis> {
        const investigation = await admission.run(() => investigate(name, ALL_LEADS, timeoutMs, read));
        const root = investigation.findings.find(isFault);
        const precedents = root ? await precedentsOf(root, investigation) : { lines: [] };
        return diagnosisReport(investigation, precedents, full);
      },
      status: async (name, read) =>
        statusReport(await admission.run(() => investigate(name, QUICK_LEADS, USUAL_LIMIT_MS, read))),
      beamlineStatus: (selector, offset, read) => beamlineStatus(instruments, selector, offset, read),
      machineSummary: (read, namespace) => machineSummary(instruments, namespace, read),
    },
  };
}

function unresolved(name: string): ResolvedDevice {
  return { ...bareDevice(name), matchedBy: 'nothing', gaps: [] };
}
