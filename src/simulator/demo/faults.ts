// Each cause of trouble, staged on QF12 the way every backend would show it.
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import type { Cause } from '../../services/diagnosis/findings.js';
import { BOOT_LOG, type Stage } from './beamline.js';
import { motorRecord } from './instruments.js';
import { deliver, type Magnet } from './magnet.js';
import { type IocModel, recordsOf, type Signal, signalsOf } from './model.js';
import { change } from './signals.js';

const TROUBLE_AGE_MS = 12 * MINUTE;

export function onsetOf({ now }: Stage): number {
  return now - TROUBLE_AGE_MS;
}

/** The archiver loses these PVs. */
export function disconnect(signals: readonly Signal[], start: number, end?: number): void {
  for (const { archive } of signals) {
    if (archive) archive.gaps = [...(archive.gaps ?? []), { start, end }];
  }
}

export function takeDown(stage: Stage, ioc: IocModel = stage.ioc): void {
  ioc.state = 'stopped';
  disconnect(signalsOf(ioc), onsetOf(stage));
}

/** Adds lines to the IOC's log, dated at the onset. */
export function log(stage: Stage, ...lines: string[]): void {
  const { pod } = stage.ioc.deployed;
  pod.log = [...(pod.log ?? []), ...lines.map((text) => ({ time: onsetOf(stage), text }))];
}

export function restartAt({ ioc }: Stage, startedAt: number, bootLog: readonly string[] = []): void {
  ioc.deployed.pod = { startedAt, log: [...bootLog, ...BOOT_LOG] };
}

export function syncAt({ ioc }: Stage, time: number): void {
  const sync = {
    revision: '4be7a1c93d02f5e6a7b8c9d0e1f2a3b4c5d6e7f8',
    time,
  };
  ioc.deployed.application = { history: [sync] };
}

export function crash(stage: Stage, reason: string, exitCode: number, lastRun: readonly string[]): void {
  takeDown(stage);
  stage.ioc.deployed.pod = {
    startedAt: onsetOf(stage),
    waiting: 'CrashLoopBackOff',
    restarts: 7,
    lastTermination: { reason, exitCode, finishedAt: stage.now - MINUTE },
    log: lastRun,
    previousLog: lastRun,
  };
}

/** Makes everything that is read from these supplies INVALID. */
export function invalidate(stage: Stage, supplies: readonly Magnet[], status: string): void {
  for (const { signals } of supplies) {
    const { setpoint, command, ...inputs } = signals;
    for (const input of Object.values(inputs)) {
      change(input, onsetOf(stage), input.record.value as number | string, { severity: 'INVALID', status });
    }
  }
}

/** QF12's IOC serves it no more. */
export function unserve({ subject }: Stage): void {
  for (const signal of Object.values<Signal>(subject.signals)) signal.record = undefined;
}

function tripOnCoolingWater(stage: Stage): void {
  const { subject, beamCurrent, alarms, entries, now } = stage;
  const { flow, interlock, state } = subject.signals;
  const onset = onsetOf(stage);
  // On the archive's ten-second grid, so that the order of events shows.
  const tripAt = Math.floor(onset / (10 * SECOND)) * 10 * SECOND;
  const major = { severity: 'MAJOR', status: 'STATE' } as const;
  change(flow, tripAt - 10 * SECOND, 1.4, { severity: 'MAJOR', status: 'LOLO' });
  change(interlock, tripAt - 2 * SECOND, subject.naming.interlock[1], major);
  change(state, tripAt - SECOND, subject.naming.states[3], major);
  deliver(subject, tripAt, 0);
  change(beamCurrent, tripAt + 10 * SECOND, 0);
  change(flow, now - 3 * MINUTE, 6.1);
  alarms.push(
    { pv: flow.pv, at: tripAt - 10 * SECOND, severity: 'MAJOR', message: 'LOLO_ALARM', value: '1.4' },
    {
      pv: interlock.pv,
      at: tripAt - 2 * SECOND,
      severity: 'MAJOR',
      message: 'STATE_ALARM',
      value: 'TRIPPED',
    },
    { pv: flow.pv, at: now - 3 * MINUTE, severity: 'OK', message: 'OK', value: '6.1' },
  );
  entries.push({
    createdAt: now - 6 * MINUTE,
    author: 'operator',
    title: 'Beam lost, QF12 is off',
    text: 'The plant group is on its way to arc 1.',
    tags: ['alarm'],
  });
}

export const FAULTS: Record<Cause, (stage: Stage) => void> = {
  interlock: tripOnCoolingWater,

  ioc_crash_loop(stage): void {
    crash(stage, 'Error', 1, [
      'macLib: macro IMAX is undefined (expanding string field(DRVH, "$(IMAX)"))',
      "Warning: 'supply.db' line 14 has undefined macros",
      "ERROR: Failed to load 'supply.db'",
    ]);
    syncAt(stage, onsetOf(stage) - 20 * SECOND);
  },

  ioc_out_of_memory: (stage) => crash(stage, 'OOMKilled', 137, BOOT_LOG),

  hardware_unreachable_at_boot: (stage) =>
    crash(stage, 'Error', 1, ['## failed to connect to ts-arc1:4003', 'Total connection failures: 1']),

  ioc_cannot_start(stage): void {
    const message = 'Failed to pull image "ioc-magnets:2.4.1": not found';
    takeDown(stage);
    stage.ioc.deployed.pod = {
      startedAt: onsetOf(stage),
      waiting: 'ImagePullBackOff',
      events: [{ reason: 'Failed', message, time: onsetOf(stage) }],
    };
  },

  node_down(stage): void {
    const { node = '' } = stage.ioc.deployed;
    stage.nodes.push({ name: node, ready: false, since: onsetOf(stage) + 40 * SECOND });
    for (const ioc of stage.iocs.filter(({ deployed }) => deployed.node === node)) takeDown(stage, ioc);
  },

  ioc_hung(stage): void {
    takeDown(stage);
    stage.ioc.state = 'hung';
    log(stage, ...Array<string>(40).fill('callbackRequest: ERROR cbLow ring buffer full'));
  },

  ioc_partial_boot(stage): void {
    const { readback, voltage } = stage.subject.signals;
    restartAt(stage, onsetOf(stage), [
      "Can't find readable file 'supply.proto' in '/epics/protocols'",
      `${readback.pv}: Record initialization failed`,
    ]);
    disconnect([readback, voltage], onsetOf(stage), stage.now + HOUR);
    for (const { record } of [readback, voltage]) {
      Object.assign(record, { value: 0, severity: 'INVALID', status: 'UDF', timestamp: null });
    }
  },

  settings_lost_at_restart(stage): void {
    const onset = onsetOf(stage);
    restartAt(stage, onset, ["save_restore: Can't open save file '/autosave/quads_settings.sav'"]);
    disconnect(signalsOf(stage.ioc), onset - 30 * SECOND, onset + 5 * SECOND);
    for (const supply of [stage.subject, ...stage.neighbours]) {
      change(supply.signals.setpoint, onset + 5 * SECOND, 0);
      deliver(supply, onset + 5 * SECOND, 0);
    }
  },

  deployment_change(stage): void {
    syncAt(stage, onsetOf(stage) - 10 * SECOND);
    restartAt(stage, onsetOf(stage) + 15 * SECOND);
    disconnect(Object.values(stage.subject.signals), onsetOf(stage));
    unserve(stage);
  },

  ioc_stopped(stage): void {
    takeDown(stage);
    stage.ioc.deployed.stopped = true;
    stage.entries.push({
      createdAt: onsetOf(stage) - MINUTE,
      author: 'magnet-group',
      title: `${stage.ioc.name} stopped for maintenance`,
      text: 'The supplies of QF11, QD11 and QF12 get new fans. Back by the afternoon.',
    });
  },

  network_path(stage): void {
    // The archiver connects directly, and keeps receiving.
    for (const ioc of stage.iocs) ioc.state = 'stopped';
  },

  ioc_not_answering: (stage) => takeDown(stage),

  duplicate_pv(stage): void {
    const records = Object.entries(recordsOf({ devices: [stage.subject] })).map(
      ([pv, { onPut, ...record }]) => [
        pv,
        { ...record, value: typeof record.value === 'number' ? record.value * 0.9 : record.value },
      ],
    );
    stage.strays.push({ name: 'quads-arc1-old', records: Object.fromEntries(records) });
  },

  unknown_pv(stage): void {
    // The inventory has an entry under a name that the IOC never served.
    unserve(stage);
    for (const signal of Object.values<Signal>(stage.subject.signals)) {
      Object.assign(signal, { archive: undefined, unlisted: true });
    }
  },

  link_down(stage): void {
    invalidate(stage, [stage.subject, ...stage.neighbours], 'COMM');
    log(
      stage,
      'ts-arc1:4001 read error: Read from broken connection',
      "Can't connect to ts-arc1:4001: No route to host",
    );
  },

  device_silent(stage): void {
    invalidate(stage, [stage.subject], 'TIMEOUT');
    log(
      stage,
      ...Array<string>(60).fill(`${stage.subject.signals.readback.pv}: No reply within 1000 ms to "MRI"`),
    );
  },

  garbled_reply(stage): void {
    invalidate(stage, [stage.subject], 'CALC');
    log(stage, `${stage.subject.signals.readback.pv}: Input "<f8>x<80>" does not match format "%f"`);
  },

  not_following(stage): void {
    change(stage.subject.signals.mode, onsetOf(stage) - 5 * MINUTE, 'Local');
    change(stage.subject.signals.setpoint, onsetOf(stage), 135);
  },

  motor_blocked(stage): void {
    const mover = motorRecord(stage.subject.signals.readback.pv.replace(/(?<=QF12.).*/, 'MOVER'), 0);
    change(mover, onsetOf(stage), 12);
    Object.assign(mover.record.fields ?? {}, { RBV: 9.6, HLS: 1, MSTA: 6 });
    Object.assign(stage.subject.signals, { mover });
  },

  write_blocked({ subject }): void {
    Object.assign(subject.signals.setpoint.record.fields ?? {}, { DISP: 1 });
  },

  frozen_reading(stage): void {
    const { record, archive } = stage.subject.signals.readback;
    const stoppedAt = stage.now - 40 * MINUTE;
    const { samples } = archive ?? {};
    record.timestamp = stoppedAt;
    if (archive && typeof samples === 'function')
      archive.samples = (time) => (time > stoppedAt ? undefined : samples(time));
  },

  archiver_not_recording(stage): void {
    for (const { archive } of Object.values(stage.subject.signals)) {
      if (archive) archive.pausedAt = stage.now - 45 * MINUTE;
    }
  },

  clock_skew({ ioc }): void {
    ioc.clockOffsetMs = -7 * MINUTE;
  },

  limit_alarm(stage): void {
    const { temperature } = stage.subject.signals;
    change(temperature, onsetOf(stage) - 10 * MINUTE, 48, { severity: 'MINOR', status: 'HIGH' });
    change(temperature, onsetOf(stage), 63, { severity: 'MAJOR', status: 'HIHI' });
  },
};
