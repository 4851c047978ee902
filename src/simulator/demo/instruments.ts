// The beamline's other devices.
import type { DeviceModel } from './model.js';
import { change, measurement, onChange, type Tracked } from './signals.js';

export function gauge(
  prefix: string,
  name: string,
  pressure: number,
): DeviceModel & { signals: { pressure: Tracked } } {
  const limits = { warningLimits: [0, 1e-7], alarmLimits: [0, 1e-6] } as const;
  return {
    name,
    signals: { pressure: measurement(`${prefix}:${name}:PRES_RB`, pressure, { units: 'mbar', ...limits }) },
  };
}

export function beamCurrentMonitor(
  prefix: string,
  name: string,
): DeviceModel & { signals: { current: Tracked } } {
  const current = measurement(`${prefix}:${name}:CURRENT_RB`, 250, { units: 'mA' });
  return { name, signals: { current: { ...current, description: 'Stored beam current' } } };
}

/** A motor record at rest, which arrives at once wherever it is sent. */
export function motorRecord(pv: string, position: number): Tracked {
  const axis = onChange(pv, 'motor', {
    value: position,
    units: 'mm',
    controlLimits: [-25, 25],
    fields: {
      RBV: position,
      HLS: 0,
      LLS: 0,
      LVIO: 0,
      SPMG: 'Go',
      MSTA: 2,
      DMOV: 1,
      RDBD: 0.01,
      LLM: -25,
      HLM: 25,
      STOP: 0,
    },
    onPut(value, records): void {
      change(axis, Date.now(), Number(value));
      records.set(pv, { timestamp: Date.now() });
      records.set(`${pv}.RBV`, value);
    },
  });
  return axis;
}

export function camera(prefix: string, name: string): DeviceModel {
  const pv = (suffix: string): string => `${prefix}:${name}:${suffix}`;
  const acquire = { value: 'Acquire', choices: ['Done', 'Acquire'] };
  return {
    name,
    signals: {
      rate: measurement(pv('ArrayRate_RBV'), 10, { units: 'Hz' }),
      acquire: onChange(pv('Acquire'), 'bo', {
        ...acquire,
        onPut: (value, records) => records.set(pv('Acquire_RBV'), value),
      }),
      acquiring: onChange(pv('Acquire_RBV'), 'bi', acquire),
    },
  };
}
