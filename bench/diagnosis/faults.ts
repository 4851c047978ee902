// Scenarios with a fault: each cause as the demo shows it, then other signatures, then two faults at once.
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { CAUSES, type Cause } from '../../src/services/diagnosis/findings.js';
import { BOOT_LOG } from '../../src/simulator/demo/beamline.js';
import {
  crash,
  disconnect,
  FAULTS,
  invalidate,
  log,
  onsetOf,
  restartAt,
  syncAt,
  takeDown,
  unserve,
} from '../../src/simulator/demo/faults.js';
import { motorRecord } from '../../src/simulator/demo/instruments.js';
import { deliver, MAX_CURRENT } from '../../src/simulator/demo/magnet.js';
import { signalsOf } from '../../src/simulator/demo/model.js';
import { change, measurement, onChange } from '../../src/simulator/demo/signals.js';
import type { Scenario } from './scenario.js';

type Options = Omit<Scenario, 'title' | 'causes' | 'stage'>;

function fault(cause: Cause, title: string, options: Options, stage: Scenario['stage']): Scenario {
  return { title: `${cause}: ${title}`, causes: [cause], stage, ...options };
}

function both(first: Cause, second: Cause, options: Options): Scenario {
  const stage = (beamline) => {
    FAULTS[second](beamline);
    FAULTS[first](beamline);
  };
  return { title: `${first} and ${second}`, causes: [first, second], stage, ...options };
}

/** Gives the slit's motor record another target and other fields. */
export function moveSlit({ iocs }, target: number, fields: object, alarm = {}, name = 'SLT01') {
  const axis = motorRecord(`SR:${name}`, target);
  Object.assign(axis.record, alarm, { fields: { ...axis.record.fields, ...fields } });
  iocs.find(({ devgroup }) => devgroup === 'mot').devices = [{ name, signals: { axis } }];
}

export const AS_IN_THE_DEMO = CAUSES.map((cause) => fault(cause, 'as in the demo', {}, FAULTS[cause]));

export const OTHER_SIGNATURES: Scenario[] = [
  fault(
    'ioc_crash_loop',
    'killed with 137, but not for memory',
    { style: 'dashes', without: ['argoCd'] },
    (stage) =>
      crash(stage, 'Error', 137, ['Error: syntax error', ' at or before ")" in file "ps.db" line 3']),
  ),
  fault(
    'ioc_crash_loop',
    'caught between two crashes',
    { style: 'terse', without: ['archiver'] },
    (stage) => {
      crash(stage, 'Error', 139, [...BOOT_LOG, 'Segmentation fault (core dumped)']);
      Object.assign(stage.ioc.deployed.pod, {
        waiting: undefined,
        startedAt: stage.now - 5 * SECOND,
        log: [],
      });
    },
  ),
  fault('ioc_out_of_memory', 'running again, after several kills', { style: 'suffixed' }, (stage) => {
    const finishedAt = stage.now - 4 * MINUTE;
    restartAt(stage, finishedAt + 10 * SECOND);
    Object.assign(stage.ioc.deployed.pod, {
      restarts: 4,
      lastTermination: { reason: 'OOMKilled', exitCode: 137, finishedAt },
    });
    disconnect(signalsOf(stage.ioc), finishedAt, finishedAt + 30 * SECOND);
  }),
  fault('ioc_cannot_start', 'no node has room', { style: 'dashes', without: ['inventory'] }, (stage) => {
    takeDown(stage);
    stage.ioc.deployed.pod = { unschedulable: '0/3 nodes are available: 3 Insufficient cpu.' };
  }),
  fault('ioc_cannot_start', 'the git clone fails', { without: ['channelFinder'] }, (stage) => {
    takeDown(stage);
    const lastTermination = { reason: 'Error', exitCode: 128, finishedAt: stage.now - MINUTE };
    const lines = ["fatal: could not read Username for 'https://git.invalid'"];
    stage.ioc.deployed.pod = {
      init: { waiting: 'CrashLoopBackOff', restarts: 5, lastTermination, log: lines, previousLog: lines },
    };
  }),
  fault(
    'node_down',
    'its pod sticks in Terminating',
    { style: 'suffixed', without: ['archiver', 'argoCd'] },
    (stage) => {
      FAULTS.node_down(stage);
      stage.ioc.deployed.pod.terminating = true;
    },
  ),
  fault(
    'hardware_unreachable_at_boot',
    'in colour, just after a sync',
    { style: 'terse', without: ['olog'] },
    (stage) => {
      crash(stage, 'Error', 1, [
        '\u001b[31m## failed to connect to 10.1.2.3:502\u001b[0m\r',
        'Total connection failures: 2\r',
      ]);
      syncAt(stage, onsetOf(stage) - MINUTE);
    },
  ),
  fault(
    'ioc_hung',
    'every scan has stopped',
    { style: 'dashes', without: ['kubernetes', 'argoCd'] },
    (stage) => {
      for (const { record } of signalsOf(stage.ioc)) {
        if (record.timestamp === 'advancing') record.timestamp = onsetOf(stage);
      }
    },
  ),
  fault('ioc_hung', 'a record is stuck active', { style: 'suffixed' }, (stage) => {
    change(stage.subject.signals.readback, onsetOf(stage), 120, { severity: 'INVALID', status: 'SCAN' });
  }),
  fault('ioc_hung', 'only the heartbeat tells', { style: 'terse', without: ['archiver'] }, (stage) => {
    const heartbeat = measurement('SR:QF12:HEARTBEAT', 8812, { timestamp: onsetOf(stage) });
    Object.assign(stage.subject.signals, { heartbeat });
  }),
  fault(
    'ioc_partial_boot',
    'its records are missing',
    { style: 'dashes', without: ['archiver'] },
    (stage) => {
      restartAt(stage, onsetOf(stage), ['asynManager:connectDevice port PS12 not found']);
      unserve(stage);
    },
  ),
  fault(
    'settings_lost_at_restart',
    'back to old values',
    { style: 'suffixed', without: ['argoCd'] },
    (stage) => {
      restartAt(stage, stage.now - 3 * HOUR, ["save_restore: Can't find a file to restore from"]);
      change(stage.subject.signals.setpoint, stage.now - 3 * HOUR + 8 * SECOND, 87);
      deliver(stage.subject, stage.now - 3 * HOUR + 8 * SECOND, 87);
    },
  ),
  fault(
    'settings_lost_at_restart',
    'only the archive tells',
    { style: 'terse', without: ['kubernetes'] },
    FAULTS.settings_lost_at_restart,
  ),
  fault('deployment_change', 'the sync failed', { style: 'dashes' }, (stage) => {
    const operation = {
      phase: 'Failed',
      message: 'StatefulSet is invalid: spec is forbidden',
      time: onsetOf(stage),
    };
    stage.ioc.deployed.application = { sync: 'OutOfSync', operation };
  }),
  fault('deployment_change', 'a wrong address came with it', { style: 'terse' }, (stage) => {
    syncAt(stage, onsetOf(stage) - 40 * SECOND);
    restartAt(stage, onsetOf(stage) - 10 * SECOND);
    FAULTS.link_down(stage);
  }),
  fault(
    'ioc_stopped',
    'zero replicas',
    { style: 'dashes', without: ['inventory', 'olog'] },
    FAULTS.ioc_stopped,
  ),
  fault('network_path', 'the archiver uses the same gateway', { style: 'suffixed' }, (stage) => {
    for (const ioc of stage.iocs) takeDown(stage, ioc);
  }),
  fault(
    'network_path',
    'the search never arrives',
    { style: 'terse', without: ['argoCd', 'prometheus'] },
    (stage) => {
      stage.ioc.state = 'stopped';
      log(stage, 'cas WARNING: Configured TCP port was unavailable.');
    },
  ),
  fault('network_path', 'the gateway holds an old address', { style: 'dashes' }, (stage) => {
    takeDown(stage);
    restartAt(stage, onsetOf(stage) + 20 * SECOND);
  }),
  fault('network_path', 'its node drops UDP', { without: ['archiver'] }, (stage) => {
    stage.ioc.state = 'stopped';
    stage.loads[0].udpDropsPerS = 400;
  }),
  fault('ioc_not_answering', 'a sync came hours earlier', { style: 'dashes' }, (stage) => {
    syncAt(stage, stage.now - 4 * HOUR);
    restartAt(stage, stage.now - 4 * HOUR);
    takeDown(stage);
  }),
  fault(
    'ioc_not_answering',
    'only EPICS and a directory',
    { style: 'terse', without: ['kubernetes', 'argoCd', 'archiver', 'inventory'] },
    (stage) => takeDown(stage),
  ),
  fault(
    'duplicate_pv',
    'equal values, other timestamps',
    { style: 'suffixed', without: ['kubernetes'] },
    (stage) => {
      const { pv, record } = stage.subject.signals.setpoint;
      stage.strays.push({
        name: 'copy',
        records: { [pv]: { value: record.value, timestamp: stage.now - DAY } },
      });
    },
  ),
  fault('unknown_pv', 'a typo in the signal', { style: 'dashes', ask: 'SR:QF12:Curent-Mon' }, () => {}),
  fault(
    'unknown_pv',
    'a typo, with no directory',
    { ask: 'SR:QF12:CURENT_RB', without: ['channelFinder', 'inventory'] },
    () => {},
  ),
  fault('link_down', 'INVALID without a status', { style: 'suffixed', without: ['archiver'] }, (stage) => {
    invalidate(stage, [stage.subject], 'NO_ALARM');
    log(stage, 'asynError: port PS12 not connected');
  }),
  fault(
    'link_down',
    'a stale fault bit is no interlock',
    { style: 'dashes', without: ['kubernetes'] },
    (stage) => {
      stage.subject.signals.interlock.record.value = 'Active';
      invalidate(stage, [stage.subject], 'COMM');
    },
  ),
  fault(
    'device_silent',
    'the whole bus, long after a sync',
    { style: 'terse', without: ['inventory'] },
    (stage) => {
      syncAt(stage, stage.now - 50 * MINUTE);
      restartAt(stage, stage.now - 50 * MINUTE);
      invalidate(stage, [stage.subject, ...stage.neighbours], 'TIMEOUT');
    },
  ),
  fault('garbled_reply', 'a missing terminator', { style: 'dashes' }, (stage) => {
    invalidate(stage, [stage.subject], 'READ');
    log(stage, 'SR:QF12:Current-Mon: Timeout after reading 7 bytes "...119.98"');
  }),
  fault(
    'garbled_reply',
    'intermittent, and good just now',
    { style: 'suffixed', without: ['argoCd'] },
    (stage) => {
      for (const minutes of [40, 28, 15, 6]) {
        change(stage.subject.signals.readback, stage.now - minutes * MINUTE, 120, {
          severity: 'INVALID',
          status: 'CALC',
        });
        change(stage.subject.signals.readback, stage.now - (minutes - 1) * MINUTE, 120);
      }
    },
  ),
  fault(
    'interlock',
    'other labels',
    { style: 'dashes', without: ['inventory', 'documents'] },
    FAULTS.interlock,
  ),
  fault(
    'interlock',
    'no alarm severities, and only EPICS',
    { ask: 'SR:QF12', without: ['channelFinder', 'inventory', 'archiver', 'kubernetes', 'argoCd', 'olog'] },
    (stage) => {
      change(stage.subject.signals.state, onsetOf(stage), 'FAULT');
      deliver(stage.subject, onsetOf(stage), 0);
    },
  ),
  fault('interlock', 'the supply only says off', { style: 'terse', without: ['archiver'] }, (stage) => {
    change(stage.subject.signals.interlock, onsetOf(stage), 'bad');
    change(stage.subject.signals.state, onsetOf(stage), 'off');
    deliver(stage.subject, onsetOf(stage), 0);
  }),
  fault('not_following', 'in standby, though told to be on', { style: 'suffixed' }, (stage) => {
    change(stage.subject.signals.state, onsetOf(stage), 'Standby');
    deliver(stage.subject, onsetOf(stage), 0);
  }),
  fault(
    'not_following',
    'saturated, with noise',
    {
      style: 'terse',
      without: ['archiver'],
      tick: ({ subject }, records, count) =>
        records.set(subject.signals.readback.pv, 104 + 0.2 * Math.sin(count * 2.4)),
    },
    (stage) => deliver(stage.subject, onsetOf(stage), 104),
  ),
  fault('not_following', 'ripple', { style: 'dashes' }, (stage) => {
    for (let minutes = 12; minutes > 0; minutes--)
      deliver(stage.subject, stage.now - minutes * MINUTE, minutes % 2 ? 129 : 111);
    deliver(stage.subject, stage.now - SECOND, 120);
  }),
  fault('motor_blocked', 'SPMG is Stop', { ask: 'SLT01', style: 'dashes' }, (stage) =>
    moveSlit(stage, 9, { RBV: 4, SPMG: 'Stop' }),
  ),
  fault(
    'motor_blocked',
    'beyond a soft limit',
    { ask: 'SLT01', style: 'terse', without: ['archiver'] },
    (stage) => moveSlit(stage, 4, { LVIO: 1 }),
  ),
  fault('motor_blocked', 'stalled', { ask: 'SLT01', without: ['inventory'] }, (stage) =>
    moveSlit(stage, 9, { RBV: 6.2, MSTA: 0x42 }, { severity: 'MAJOR', status: 'STATE' }),
  ),
  fault('write_blocked', 'access security', { style: 'dashes', without: ['kubernetes'] }, ({ subject }) => {
    subject.signals.setpoint.record.readOnly = true;
  }),
  fault('write_blocked', 'closed loop', { style: 'terse' }, ({ subject }) => {
    subject.signals.setpoint.record.fields.OMSL = 'closed_loop';
  }),
  fault('write_blocked', 'a script puts it back', { style: 'suffixed' }, ({ subject, now }) => {
    for (const minutes of [9, 7, 4]) {
      change(subject.signals.setpoint, now - minutes * MINUTE, 121);
      change(subject.signals.setpoint, now - minutes * MINUTE + 2 * SECOND, 120);
    }
  }),
  fault('frozen_reading', 'simulation mode', { style: 'dashes', without: ['archiver'] }, ({ subject }) => {
    subject.signals.readback.record.fields.SIMM = 'YES';
  }),
  fault('frozen_reading', 'disabled', { style: 'terse' }, ({ subject }) => {
    Object.assign(subject.signals.readback.record, { severity: 'NO_ALARM', status: 'DISABLE' });
  }),
  fault('frozen_reading', 'set Passive hours ago', { style: 'suffixed' }, (stage) => {
    const { record, archive } = stage.subject.signals.readback;
    const { samples } = archive;
    Object.assign(record, { timestamp: stage.now - 5 * HOUR, fields: { SCAN: 'Passive', SIMM: 'NO' } });
    archive.samples = (time) => (time > record.timestamp ? undefined : samples(time));
  }),
  fault(
    'archiver_not_recording',
    'events are dropped',
    { style: 'dashes', without: ['kubernetes'] },
    ({ subject, now }) => {
      const { archive } = subject.signals.readback;
      const { samples } = archive;
      archive.samples = (time) => (time > now - 35 * MINUTE ? undefined : samples(time));
    },
  ),
  fault('clock_skew', 'ahead, so the archiver drops it', { style: 'suffixed' }, (stage) => {
    stage.ioc.clockOffsetMs = 2 * HOUR;
    FAULTS.archiver_not_recording(stage);
  }),
  fault(
    'limit_alarm',
    'a pressure burst',
    { ask: 'VGC01', style: 'dashes', without: ['kubernetes'] },
    (stage) => {
      const { pressure } = stage.iocs.find(({ devgroup }) => devgroup === 'vac').devices[0].signals;
      change(pressure, stage.now - 4 * MINUTE, 4e-7, { severity: 'MINOR', status: 'HIGH' });
    },
  ),
  fault('settings_lost_at_restart', 'an old value, after a slow boot', { style: 'dashes' }, (stage) => {
    restartAt(stage, onsetOf(stage) - MINUTE);
    change(stage.subject.signals.setpoint, onsetOf(stage), 80);
    deliver(stage.subject, onsetOf(stage), 80);
  }),
  fault('deployment_change', 'sampled only every ten minutes', { style: 'suffixed' }, (stage) => {
    const samples = [55, 45, 35, 25, 15].map((minutes) => ({
      time: stage.now - minutes * MINUTE,
      value: 120,
    }));
    syncAt(stage, stage.now - 9 * MINUTE);
    restartAt(stage, stage.now - 8 * MINUTE);
    for (const signal of Object.values(stage.subject.signals))
      Object.assign(signal, { record: undefined, archive: undefined });
    stage.subject.signals.readback.archive = { samples };
  }),
  fault(
    'ioc_hung',
    "the IOC's heartbeat has stopped, and its readback has no period",
    { without: ['kubernetes'] },
    (stage) => {
      stage.ioc.devices.push({
        name: 'IOC1',
        signals: { heartbeat: measurement('SR:IOC1:HEARTBEAT', 8812) },
      });
      const timestamp = stage.now - 20 * MINUTE;
      for (const { record } of signalsOf(stage.ioc)) record.timestamp = timestamp;
      for (const { record } of Object.values(stage.subject.signals))
        record.fields = { ...record.fields, SCAN: 'I/O Intr' };
      const { archive } = stage.subject.signals.readback;
      const { samples } = archive;
      archive.samples = (time) => (time > timestamp ? undefined : samples(time));
    },
  ),
  fault('write_blocked', 'put back once, within seconds', { style: 'terse' }, ({ subject, now }) => {
    change(subject.signals.setpoint, now - 6 * MINUTE, 130);
    change(subject.signals.setpoint, now - 6 * MINUTE + 2 * SECOND, 120);
  }),
  fault('write_blocked', 'clipped to its drive limit', { style: 'dashes' }, ({ subject, now }) => {
    change(subject.signals.setpoint, now - 4 * MINUTE, MAX_CURRENT);
    deliver(subject, now - 4 * MINUTE, MAX_CURRENT);
  }),
  fault('motor_blocked', 'limit switches as PVs of their own', { ask: 'SLT01' }, ({ iocs }) => {
    const choices = ['Clear', 'Hit'];
    const signals = {
      target: onChange('SR:SLT01:POS_SP', 'ao', { value: 25 }),
      position: onChange('SR:SLT01:POS_RB', 'ai', { value: 20 }),
      high: onChange('SR:SLT01:LIMIT_HIGH', 'bi', { value: 'Hit', choices }),
      low: onChange('SR:SLT01:LIMIT_LOW', 'bi', { value: 'Clear', choices }),
    };
    iocs.find(({ devgroup }) => devgroup === 'mot').devices = [{ name: 'SLT01', signals }];
  }),
];

export const TWO_AT_ONCE: Scenario[] = [
  both('interlock', 'archiver_not_recording', { style: 'suffixed' }),
  both('device_silent', 'clock_skew', { style: 'terse' }),
  both('not_following', 'limit_alarm', { style: 'dashes' }),
  both('write_blocked', 'archiver_not_recording', {}),
  both('settings_lost_at_restart', 'clock_skew', {}),
  {
    title: 'an alarm today, and a sync that failed days ago',
    causes: ['limit_alarm', 'deployment_change'],
    stage(stage) {
      FAULTS.limit_alarm(stage);
      const operation = { phase: 'Failed', message: 'hook failed', time: stage.now - 4 * DAY };
      stage.ioc.deployed.application = { sync: 'OutOfSync', operation };
    },
  },
  {
    title: 'a readback that sags, long after a kill for memory',
    causes: ['not_following', 'ioc_out_of_memory'],
    stage(stage) {
      const finishedAt = stage.now - 50 * MINUTE;
      restartAt(stage, finishedAt + 10 * SECOND);
      Object.assign(stage.ioc.deployed.pod, {
        restarts: 1,
        lastTermination: { reason: 'OOMKilled', exitCode: 137, finishedAt },
      });
      deliver(stage.subject, onsetOf(stage), 70);
    },
  },
  {
    title: 'a crash loop on a node that is lost',
    causes: ['node_down'],
    stage(stage) {
      FAULTS.ioc_crash_loop(stage);
      FAULTS.node_down(stage);
    },
  },
];
