// A motor's flags are fields of a motor record or, at some sites, PVs of their own.
import type { PvValue } from '../../../providers/epics/types.js';
import type { Evidence, Reading } from '../evidence.js';
import { isSet, isValid, numberOf, spokenReading, spokenValue } from '../signals.js';
import { alarmOnset } from './archive-facts.js';
import { mismatches, valuePairs } from './pairs.js';
import type { Conclusion } from './rule.js';

const FLAG_NAMES = {
  HLS: 'HLS|(?:HI(?:GH)?|POS|UPPER|FWD)[_-]?(?:LIM(?:IT)?[_-]?SW(?:ITCH)?|LS)',
  LLS: 'LLS|(?:LOW?|NEG|LOWER|REV)[_-]?(?:LIM(?:IT)?[_-]?SW(?:ITCH)?|LS)',
  LVIO: 'LVIO',
  SPMG: 'SPMG',
  MSTA: 'MSTA',
  DMOV: 'DMOV',
  MOVN: 'MOVN',
  RBV: 'RBV',
  VAL: 'VAL',
};
type Flag = keyof typeof FLAG_NAMES;

const FLAG_PATTERNS = new Map(
  Object.entries(FLAG_NAMES).map(([flag, names]) => [
    flag,
    new RegExp(`[.:_-](?:${names})(?:[_-](?:RBV?|STS))?$`, 'i'),
  ]),
);
const MOTOR_FLAG = /[.:_-](?:HLS|LLS|LVIO|SPMG|MSTA|DMOV)(?:[_-](?:RBV?|STS))?$|LIM(?:IT)?[_-]?SW/i;
/** As a number this is a soft limit. As a two-state PV it is the switch. */
const BARE_LIMITS: Partial<Record<Flag, RegExp>> = {
  HLS: /:(?:HI(?:GH)?[_-]?LIM(?:IT)?|LIM(?:IT)?[_-]?HI(?:GH)?)$/i,
  LLS: /:(?:LOW?[_-]?LIM(?:IT)?|LIM(?:IT)?[_-]?LOW?)$/i,
};
const POSITION = /[:_-]pos(?:ition)?(?![a-z])|:RBV$/i;
const SPMG_STATES = ['Stop', 'Pause', 'Move', 'Go'];
const MSTA_PROBLEMS = [
  [0x40, 'has slipped or stalled'],
  [0x200, 'reports a driver problem'],
  [0x1000, 'has lost its controller'],
] as const;
/** Things that are meant to travel from one limit switch to the other. */
const TWO_POSITION_DEVICE = /scr(?:een|n|\d|\b)|fl(?:a)?g|yag|otr|shut|stopper|viewer|target|insert/i;
const DEFAULT_DEADBAND = 0.05;

export function isMotor({ device, readings }: Evidence): boolean {
  if (/^mot/i.test(device.deviceClass ?? '')) return true;
  if (POSITION.test(device.primaryPv ?? '') && readings.some((pv) => isBareSwitch(pv, 'HLS'))) return true;
  return readings.some(
    ({ role, name, fields }) => role === 'motor' || 'DMOV' in fields || MOTOR_FLAG.test(name),
  );
}

function isBareSwitch({ name, index }: Reading, flag: Flag): boolean {
  return index !== undefined && BARE_LIMITS[flag]?.test(name) === true;
}

function isFlag(pv: Reading): boolean {
  return MOTOR_FLAG.test(pv.name) || isBareSwitch(pv, 'HLS') || isBareSwitch(pv, 'LLS');
}

function flagOf({ readings }: Evidence, flag: Flag): PvValue | undefined {
  const valid = readings.filter(isValid);
  const own = valid.find((pv) => FLAG_PATTERNS.get(flag)?.test(pv.name) || isBareSwitch(pv, flag));
  const ofOwn = flag === 'SPMG' ? own?.value : (own?.index ?? own?.value);
  return valid.find(({ fields }) => flag in fields)?.fields[flag] ?? ofOwn;
}

export function isMoving(evidence: Evidence): boolean {
  return flagOf(evidence, 'DMOV') === 0 || isSet(flagOf(evidence, 'MOVN'));
}

export function motorBlocked(evidence: Evidence): Conclusion | undefined {
  if (!isMotor(evidence)) return undefined;
  const { device, readings } = evidence;
  const alarmed = readings.find(
    (pv) => pv.severity === 'MAJOR' && /^(?:STATE|HIGH|LOW|HWLIMIT)$/.test(pv.status),
  );
  const travel = travelOf(evidence);
  const limit = limitSwitchOf(evidence, alarmed);
  const obstacle = obstacleOf(evidence, alarmed) ?? (limit && `is on its ${limit} limit switch`);
  const stoppedShort = travel?.isShort && flagOf(evidence, 'DMOV') === 1 && 'stopped short of its target';
  if (!obstacle && !stoppedShort) return undefined;

  const isLeaving = isMoving(evidence) && travel?.direction !== limit;
  const isParked = TWO_POSITION_DEVICE.test([device.name, ...device.kinds, device.description].join(' '))
    ? !travel?.isShort
    : travel?.isShort === false &&
      readings.every(({ severity }) => severity !== 'MINOR' && severity !== 'MAJOR');
  const isBenign = limit !== undefined && !obstacleOf(evidence, alarmed) && (isParked || isLeaving);
  return {
    cause: 'motor_blocked',
    severity: isBenign ? 'info' : 'warning',
    confidence: obstacle ? 'high' : 'medium',
    scope: 'device',
    message: `${device.name} ${obstacle || stoppedShort}${isBenign ? ', but that blocks no requested move' : ''}.`,
    evidence: [...spokenFlags(evidence), travel?.spoken, alarmed && spokenReading(alarmed)],
    next_step: isBenign ? 'Nothing to do.' : remedyFor(obstacle || ''),
    explains: ['not_following', 'frozen_reading', 'write_blocked'],
    onset: alarmed && alarmOnset(evidence, alarmed),
  };
}

/** A motor record signals a limit switch by the alarm HIGH or LOW. */
export function limitSwitchOf(evidence: Evidence, alarmed?: Reading): 'high' | 'low' | undefined {
  if (isSet(flagOf(evidence, 'HLS'))) return 'high';
  if (isSet(flagOf(evidence, 'LLS'))) return 'low';
  const isOfTheAxis = alarmed?.role === 'motor' || alarmed?.name === evidence.device.primaryPv;
  if (!isOfTheAxis || flagOf(evidence, 'HLS') !== undefined) return undefined;
  if (alarmed?.status === 'HIGH') return 'high';
  return alarmed?.status === 'LOW' ? 'low' : undefined;
}

function obstacleOf(evidence: Evidence, alarmed: Reading | undefined): string | undefined {
  const mode = spmgOf(evidence);
  if (/^(?:stop|pause)/i.test(mode ?? '')) return `is held: its SPMG is ${mode}, not Go`;
  if (isSet(flagOf(evidence, 'LVIO'))) return 'was asked to go beyond a soft limit';
  const bits = numberOf(flagOf(evidence, 'MSTA')) ?? 0;
  const problem = MSTA_PROBLEMS.find(([bit]) => bits & bit)?.[1];
  const isStalled = alarmed?.status === 'STATE' && alarmed.role !== 'interlock' && !isFlag(alarmed);
  return problem ?? (isStalled ? 'has stalled, or its driver reports a problem' : undefined);
}

function spmgOf(evidence: Evidence): string | undefined {
  const mode = flagOf(evidence, 'SPMG');
  return typeof mode === 'string' ? mode : SPMG_STATES[numberOf(mode) ?? -1];
}

function travelOf(
  evidence: Evidence,
): { isShort: boolean; direction: 'high' | 'low'; spoken: string } | undefined {
  const record = evidence.readings.find((pv) => isValid(pv) && (pv.role === 'motor' || 'RBV' in pv.fields));
  const pair = mismatches(evidence)[0] ?? valuePairs(evidence)[0];
  const target = numberOf(record?.value) ?? pair?.target ?? numberOf(flagOf(evidence, 'VAL'));
  const actual = (record ? undefined : pair?.actual) ?? numberOf(flagOf(evidence, 'RBV'));
  if (target === undefined || actual === undefined) return undefined;
  const deadband = Math.max(numberOf(record?.fields.RDBD) ?? 0, DEFAULT_DEADBAND);
  const units = (record ?? pair?.readback)?.units;
  return {
    isShort: Math.abs(target - actual) > deadband,
    direction: target > actual ? 'high' : 'low',
    spoken: `It is at ${spokenValue(actual, units)}, and its target is ${spokenValue(target, units)}`,
  };
}

function spokenFlags(evidence: Evidence): string[] {
  const flags = (['HLS', 'LLS', 'LVIO', 'SPMG', 'MSTA', 'DMOV'] as const).flatMap((flag) => {
    const value = flagOf(evidence, flag);
    return value === undefined ? [] : `${flag}=${spokenValue(value)}`;
  });
  return flags.length > 0 ? [flags.join(', ')] : [];
}

function remedyFor(obstacle: string): string {
  if (obstacle.includes('SPMG'))
    return 'Ask who stopped it. Setting SPMG to Go may start the pending move at once.';
  if (obstacle.includes('limit'))
    return 'Give it a target inside its travel, away from the limit. Leave the limits as they are.';
  return 'Have the axis and its driver checked for an obstruction or a fault before moving it again.';
}
