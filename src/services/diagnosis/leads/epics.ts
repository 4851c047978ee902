// Leads that EPICS answers: the device's own PVs, and then how far its trouble reaches.
import { unique } from '../../../core/collections.js';
import { configured } from '../../../core/errors.js';
import { EPICS } from '../../../providers/epics/types.js';
import type { Device, DevicePv } from '../../devices/types.js';
import { skipped } from '../../sections.js';
import type { Investigation, Lead } from '../investigation.js';
import { readDeadline, silenceOf, statusPvs } from '../live-signals.js';
import { restsWithoutPeriod } from '../rules/hung.js';
import { isRunning } from '../rules/pod-state.js';
import { doubtsIn } from '../second-looks.js';
import { isOverdue, isValid, namesOf, readingOf } from '../signals.js';

export const MAX_READ_PVS = 200;
const MAX_NEIGHBOURS = 8;
const MAX_WITNESSES = 4;
/** A living IOC answers at once, and the device's own PVs have already had their second. */
const BYSTANDER_PATIENCE_MS = 140;
/** Witnesses are a nicety, and reading a whole large directory for the first time is not quick. */
const DIRECTORY_PATIENCE_MS = 500;

export const livePvs: Lead = {
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut, sections } = investigation;
    const pvs = statusPvs(device, MAX_READ_PVS);
    sections.live_pvs =
      instruments.epics && pvs.length === 0
        ? skipped('epics', 'No PV of this device is known.')
        : await fanOut.section('live_pvs', 'epics', async () =>
            configured(instruments.epics, EPICS).signals.read(pvs, fanOut),
          );
    const signals = sections.live_pvs.data;
    if (!signals) return;
    investigation.learn({ ...signals, isSilent: silenceOf(signals) });
    if (investigation.evidence.isSilent) instruments.lastSilent.set(device.name, true);
    else instruments.lastSilent.delete(device.name);
  },
};

export const secondLooks: Lead = {
  isDue: ({ sections }) => Boolean(sections.live_pvs?.data),
  async follow(investigation): Promise<void> {
    const { evidence, findings, instruments, fanOut } = investigation;
    const doubts = doubtsIn(evidence, findings);
    if (doubts.length === 0) return;
    await instruments.epics?.secondLooks.settle(doubts, fanOut.read, readDeadline(fanOut));
    investigation.learn();
  },
};

export const duplicates: Lead = {
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut } = investigation;
    const pvs = unique([device.primaryPv, device.pairs[0]?.setpoint].flatMap((name) => name ?? []));
    const found = await investigation.ask('duplicate servers', 'epics', async () =>
      instruments.epics?.duplicates.among(pvs, fanOut.read),
    );
    if (found?.length) investigation.learn({ duplicates: found });
  },
};

export const neighbours: Lead = {
  isDue: (investigation) => investigation.device.ioc !== undefined && mayShareTrouble(investigation),
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut } = investigation;
    const found = await investigation.ask("the IOC's other devices", 'directory', async () => {
      const { devices } = await instruments.needs.devices.onIoc(device.ioc?.name ?? '', fanOut.read);
      const pvs = bystanderPvs(devices, device).slice(0, MAX_NEIGHBOURS);
      return instruments.epics?.signals.read(pvs, fanOut, BYSTANDER_PATIENCE_MS);
    });
    investigation.learn({ neighbours: found });
  },
};

export const witnesses: Lead = {
  isDue: (investigation) => mayBeSilent(investigation) && isRunning(investigation.evidence.pod),
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut } = investigation;
    const found = await investigation.ask('other IOCs', 'directory', async () => {
      const listed = await instruments.needs.devices.all(fanOut.read, {}, DIRECTORY_PATIENCE_MS);
      const others = listed.devices.filter(
        ({ ioc }) => ioc && !ioc.disabled && ioc.name !== device.ioc?.name,
      );
      const asked = [...Map.groupBy(others, ({ ioc }) => ioc?.name ?? '')]
        .flatMap(([ioc, devices]) =>
          bystanderPvs(devices.slice(0, MAX_NEIGHBOURS), device)
            .slice(0, 1)
            .map(({ name }) => ({ ioc, name })),
        )
        .slice(0, MAX_WITNESSES);
      const results = await instruments.epics?.client.read(namesOf(asked), {
        ...fanOut.read,
        patienceMs: BYSTANDER_PATIENCE_MS,
      });
      return results && asked.map(({ ioc }, index) => ({ ioc, answers: results[index]?.state !== 'silent' }));
    });
    investigation.learn({ witnesses: found });
  },
};

/** Whether the device's trouble, or the stillness of its main reading, may be that of its whole IOC. */
function mayShareTrouble(investigation: Investigation): boolean {
  const { evidence, device } = investigation;
  const primary = readingOf(evidence, device.primaryPv);
  if (mayBeSilent(investigation) || (primary && restsWithoutPeriod(primary))) return true;
  const isOutOfTouch =
    evidence.absences.length > 0 || evidence.readings.some((pv) => !isValid(pv) || isOverdue(pv));
  const mayBeFrozen = investigation.findings.some(({ cause }) => cause === 'frozen_reading');
  return mayBeFrozen || (isOutOfTouch && investigation.isTroubled);
}

function mayBeSilent({ evidence, instruments, device }: Investigation): boolean {
  return evidence.isSilent ?? instruments.lastSilent.has(device.name);
}

/** One PV of each other device: heartbeats first, and those that are sure to exist before the rest. */
function bystanderPvs(devices: readonly Device[], own: Device): DevicePv[] {
  const ownPvs = new Set(namesOf(own.pvs));
  const doubtOf = ({ role, guessed, inactive }: DevicePv): number =>
    role === 'heartbeat' ? 0 : 1 + Number(guessed || inactive === true);
  return devices
    .flatMap(({ pvs, primaryPv }) =>
      pvs.filter(({ name, role }) => name === primaryPv || role === 'heartbeat'),
    )
    .filter(({ name }) => !ownPvs.has(name))
    .sort((a, b) => doubtOf(a) - doubtOf(b));
}
