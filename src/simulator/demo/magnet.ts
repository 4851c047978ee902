// A magnet's power supply, which follows what is written to it.
import type { RecordAccess } from '../iocs/spec.js';
import type { DeviceModel } from './model.js';
import { change, measurement, onChange, type Tracked } from './signals.js';

const KEYS = [
  'setpoint',
  'readback',
  'command',
  'state',
  'interlock',
  'flow',
  'voltage',
  'temperature',
  'mode',
  'field',
] as const;
type Key = (typeof KEYS)[number];

export const MAX_CURRENT = 200;
const OHMS = 0.12;
const TESLA_PER_AMPERE = 0.004;

/** How a site names a supply's PVs and states. */
export interface Naming {
  /** In the order of `KEYS`. */
  signals: string;
  states: readonly [off: string, on: string, standby: string, fault: string];
  interlock: readonly [clear: string, tripped: string];
}

const EPIK8S_NAMING: Naming = {
  signals:
    'CURRENT_SP CURRENT_RB STATE_SP STATE_RB WATER_ILK WATER_FLOW_RB VOLTAGE_RB TEMP_RB MODE_RB FIELD_RB',
  states: ['OFF', 'ON', 'STANDBY', 'FAULT'],
  interlock: ['OK', 'TRIPPED'],
};

export interface Magnet extends DeviceModel<Key> {
  signals: Record<Key, Tracked>;
  naming: Naming;
}

export function magnet(
  prefix: string,
  name: string,
  current: number,
  naming: Naming = EPIK8S_NAMING,
): Magnet {
  const suffixes = naming.signals.split(' ');
  const pv = (key: Key): string => `${prefix}:${name}:${suffixes[KEYS.indexOf(key)]}`;
  const [off, on, standby] = naming.states;
  const [clear] = naming.interlock;
  const supply: Magnet = {
    name,
    naming,
    signals: {
      setpoint: onChange(pv('setpoint'), 'ao', {
        value: current,
        units: 'A',
        precision: 2,
        fields: { DRVL: -MAX_CURRENT, DRVH: MAX_CURRENT },
        onPut: (value, records) => follow(supply, 'setpoint', Number(value), records),
      }),
      readback: measurement(pv('readback'), current, { units: 'A', precision: 2 }),
      command: onChange(pv('command'), 'mbbo', {
        value: on,
        choices: [off, on, standby, 'RESET'],
        onPut: (_value, records) => follow(supply, 'command', Number(records.get(pv('command'))), records),
      }),
      state: onChange(pv('state'), 'mbbi', { value: on, choices: [...naming.states] }),
      interlock: onChange(pv('interlock'), 'bi', { value: clear, choices: [...naming.interlock] }),
      flow: measurement(pv('flow'), 6.2, { units: 'l/min', alarmLimits: [3, 20] }),
      voltage: measurement(pv('voltage'), voltageAt(current), { units: 'V' }),
      temperature: measurement(pv('temperature'), 31.5, {
        units: 'degC',
        warningLimits: [5, 45],
        alarmLimits: [0, 60],
      }),
      mode: onChange(pv('mode'), 'bi', { value: 'Remote', choices: ['Remote', 'Local'] }),
      field: measurement(pv('field'), fieldAt(current), { units: 'T' }),
    },
  };
  return supply;
}

function voltageAt(current: number): number {
  return Number((current * OHMS).toFixed(3));
}

function fieldAt(current: number): number {
  return Number((current * TESLA_PER_AMPERE).toFixed(4));
}

/** Sets what the supply really delivers from `time` on. */
export function deliver({ signals }: Magnet, time: number, current: number): void {
  change(signals.readback, time, current);
  change(signals.voltage, time, voltageAt(current));
  change(signals.field, time, fieldAt(current));
}

function follow(supply: Magnet, written: 'setpoint' | 'command', value: number, records: RecordAccess): void {
  const { signals, naming } = supply;
  const { setpoint, command, state, interlock, mode, readback, voltage, field } = signals;
  const [, on, standby, fault] = naming.states;
  const now = Date.now();
  const label = command.record.choices?.[value] ?? '';
  if (written === 'setpoint') change(setpoint, now, Number(records.get(setpoint.pv)));
  else change(command, now, label);

  const obeys = mode.record.value === 'Remote' && readback.record.severity !== 'INVALID';
  if (obeys && written === 'command') {
    const isTripped = state.record.value === fault;
    if (isTripped && label === 'RESET') {
      change(interlock, now, naming.interlock[0]);
      change(state, now, standby);
    }
    if (!isTripped && label !== 'RESET') change(state, now, label);
  }
  if (obeys) deliver(supply, now, state.record.value === on ? Number(setpoint.record.value) : 0);

  for (const { pv, record, levels } of [signals[written], interlock, state, readback, voltage, field]) {
    const { value, severity, status, timestamp } = record;
    if (levels.at(-1)?.time === now) records.set(pv, { value, severity, status, timestamp });
  }
}
