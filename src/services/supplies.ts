// A magnet's power supply: its four PVs, and what their values mean.
import type { PvResult, PvValue } from '../providers/epics/types.js';
import { holds } from './history/conditions.js';
import { parsePvAddress } from './writes/pv-address.js';
import { shown } from './writes/values.js';

const SUPPLY_PVS = ['CURRENT_SP', 'CURRENT_RB', 'STATE_SP', 'STATE_RB'] as const;
export type SupplyPv = (typeof SUPPLY_PVS)[number];

const COMMANDED_STATES = ['ON', 'STANDBY', 'OFF'] as const;
export type SupplyState = (typeof COMMANDED_STATES)[number];

export interface Tolerances {
  /** How near its target a current must come, in amperes. */
  tolerance: number;
  /** Up to this many amperes a supply counts as carrying no current. */
  zero_tolerance: number;
  /** For each phase. */
  timeout_s: number;
}

export const DEFAULT_TOLERANCES: Tolerances = { tolerance: 0.1, zero_tolerance: 0.5, timeout_s: 30 };

/** How long to wait for a PV that exists only if its neighbour, which has just answered, is a supply's. */
export const PROBE_MS = 150;

export interface Supply {
  /** Its PVs' names up to the last colon. */
  prefix: string;
}

/** What is left out is left alone. */
export interface SupplyTarget extends Supply {
  state?: SupplyState;
  current?: number;
}

export function pvOf({ prefix }: Supply, pv: SupplyPv): string {
  return `${prefix}:${pv}`;
}

export function pvsOf(supply: Supply): string[] {
  return SUPPLY_PVS.map((pv) => pvOf(supply, pv));
}

/** The prefix of the supply whose `pv` this is, in any spelling of the name. */
export function supplyPrefix(name: string, pv: SupplyPv): string | undefined {
  const { record, field } = parsePvAddress(name);
  return field === 'VAL' && record.endsWith(`:${pv}`) ? record.slice(0, -pv.length - 1) : undefined;
}

/** Undefined for a state that ARGUS never commands, such as FAULT, and for one without a label. */
export function commandedState(label: unknown): SupplyState | undefined {
  return COMMANDED_STATES.find((state) => typeof label === 'string' && label.trim().toUpperCase() === state);
}

export function stateIn(pv: PvResult): SupplyState | undefined {
  return commandedState(trusted(pv));
}

export function isOff(state: SupplyState | undefined): boolean {
  return state === 'OFF' || state === 'STANDBY';
}

/** OFF and STANDBY satisfy each other, because many supplies have only one of them. */
export function satisfies(state: SupplyState | undefined, wanted: SupplyState): boolean {
  return state === wanted || (isOff(state) && isOff(wanted));
}

/** Never true of a readback that is silent, INVALID or NaN. */
export function carries(readback: PvResult, current: number, tolerance: number): boolean {
  return holds({ comparison: 'within', target: current, tolerance }, readback);
}

/** A reading in a sentence, with any reason to doubt it. */
export function spoken(pv: PvResult): string {
  if (pv.state !== 'ok') return 'not answering';
  return shown(pv.value, pv.units) + (pv.severity === 'INVALID' ? ' (INVALID)' : '');
}

/** A reading's value, or words that say why it is not to be believed. */
export function trusted(pv: PvResult): PvValue {
  return pv.state === 'ok' && pv.severity !== 'INVALID' ? pv.value : spoken(pv);
}

/** Operators know a supply by the end of its prefix. Those that share it keep their whole prefix. */
export function namer(supplies: readonly Supply[]): (supply: Supply) => string {
  const namesakes = Map.groupBy(supplies, ({ prefix }) => shortName(prefix));
  return ({ prefix }) => (namesakes.get(shortName(prefix))?.length === 1 ? shortName(prefix) : prefix);
}

export function shortName(prefix: string): string {
  return prefix.slice(prefix.lastIndexOf(':') + 1);
}
