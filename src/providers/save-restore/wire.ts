// The service's JSON, in both directions. Values are EPICS "VTypes".
import * as z from 'zod';
import { SECOND } from '../../core/time.js';
import { type ElementType, type PvValue, SEVERITIES } from '../epics/types.js';
import { maybe } from '../nullable.js';
import type { ConfiguredPv, SavedValue, SnapshotItem, TreeNode } from './types.js';

const VTYPE_NAMES: Partial<Record<ElementType, string>> = {
  float64: 'VDouble',
  float32: 'VFloat',
  int8: 'VByte',
  int16: 'VShort',
  int32: 'VInt',
  int64: 'VLong',
  uint8: 'VUByte',
  uint16: 'VUShort',
  uint32: 'VUInt',
  uint64: 'VULong',
  string: 'VString',
  enum: 'VEnum',
};
const ELEMENT_TYPES = new Map(Object.entries(VTYPE_NAMES).map(([type, name]) => [name, type as ElementType]));

const text = maybe(z.string());
// Old versions may send dates as ISO text.
const instant = maybe(
  z.union([z.number(), z.string()]).transform((time) => new Date(time).getTime() || undefined),
);

export const nodeSchema = z
  .object({
    uniqueId: z.string(),
    name: z.string(),
    nodeType: z.string(),
    description: text,
    userName: text,
    created: instant,
    lastModified: instant,
    tags: maybe(z.array(z.object({ name: z.string() }))),
  })
  .transform(
    ({ uniqueId, nodeType, userName, tags = [], ...rest }): TreeNode => ({
      ...rest,
      id: uniqueId,
      type: nodeType,
      owner: userName,
      tags: tags.map(({ name }) => name),
    }),
  );

const configPvSchema = z
  .object({
    pvName: z.string(),
    readbackPvName: text,
    readOnly: maybe(z.boolean()),
    comparison: maybe(z.object({ comparisonMode: text, tolerance: maybe(z.number()) })),
  })
  .transform(
    ({ pvName, readbackPvName, readOnly = false, comparison }): ConfiguredPv => ({
      name: pvName.trim(),
      readbackName: readbackPvName?.trim() || undefined,
      readOnly,
      tolerance: comparison && {
        amount: comparison.tolerance ?? 0,
        isRelative: comparison.comparisonMode === 'RELATIVE',
      },
    }),
  );

const vTypeSchema = z.object({
  type: z.object({ name: z.string() }),
  value: z.unknown().optional(),
  alarm: maybe(z.object({ severity: text, name: text })),
  time: maybe(z.object({ unixSec: z.number(), nanoSec: maybe(z.number()) })),
  display: maybe(z.object({ units: text })),
  enum: maybe(z.object({ labels: z.array(z.string()) })),
});
const savedValueSchema = maybe(vTypeSchema.transform(savedValueOf));

export const itemsSchema = z.array(
  z
    .object({ configPv: configPvSchema, value: savedValueSchema, readbackValue: savedValueSchema })
    .transform(
      (item): SnapshotItem => ({ pv: item.configPv, value: item.value, readback: item.readbackValue }),
    ),
);

export const replySchemas = {
  nodes: z.array(nodeSchema),
  search: z.object({ hitCount: z.number(), nodes: z.array(nodeSchema) }),
  configuration: z.object({ pvList: maybe(z.array(configPvSchema)) }),
  snapshot: z.object({ snapshotItems: itemsSchema }),
  newConfiguration: z.object({ configurationNode: nodeSchema }).transform((made) => made.configurationNode),
  newSnapshot: z.object({ snapshotNode: nodeSchema }).transform((made) => made.snapshotNode),
};

function savedValueOf(vType: z.output<typeof vTypeSchema>): SavedValue | undefined {
  const { type, value, alarm, time, display } = vType;
  if (value === null || value === undefined) return undefined;
  const elementType = ELEMENT_TYPES.get(type.name.replace(/Array$/, '')) ?? 'structure';
  const severity = (alarm?.severity ?? 'NONE').replace('NONE', 'NO_ALARM');
  const saved: SavedValue = {
    value: decoded(value, elementType),
    elementType,
    // What remains is UNDEFINED, which the service gives a value that it could not read.
    severity: SEVERITIES.find((known) => known === severity) ?? 'INVALID',
    status: alarm?.name ?? 'NO_ALARM',
    timestamp: time ? time.unixSec * SECOND + Math.floor((time.nanoSec ?? 0) / 1e6) : null,
    units: display?.units || undefined,
  };
  if (elementType !== 'enum' || typeof value !== 'number') return saved;
  return { ...saved, value: vType.enum?.labels[value] || value, index: value, choices: vType.enum?.labels };
}

/** Where a number is text, it is NaN, an infinity or an integer that `reviverFor` has protected. */
function decoded(value: unknown, type: ElementType): PvValue {
  if (Array.isArray(value)) return value.map((element) => decoded(element, type));
  if (typeof value !== 'string' || type === 'string' || type === 'structure') return value as PvValue;
  return type.endsWith('int64') && /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
}

/** `JSON.parse` rounds an integer beyond 2^53, and a restore would then write the wrong number. */
export function reviverFor(json: string): Parameters<JSON['parse']>[1] {
  // A reviver makes parsing ten times slower, and few snapshots need one.
  if (!/[:,[]\s*-?\d{16,}\s*[,\]}]/.test(json)) return undefined;
  return (_key, value, context?: { source?: string }) =>
    /^-?\d{16,}$/.test(context?.source ?? '') ? context?.source : value;
}

export function toConfigPv({ name, readbackName, readOnly, tolerance }: ConfiguredPv): object {
  return {
    pvName: name,
    readbackPvName: readbackName ?? null,
    readOnly,
    comparison: tolerance && {
      comparisonMode: tolerance.isRelative ? 'RELATIVE' : 'ABSOLUTE',
      tolerance: tolerance.amount,
    },
  };
}

export function toItem({ pv, value, readback }: SnapshotItem): object {
  return { configPv: toConfigPv(pv), value: toVType(value) ?? null, readbackValue: toVType(readback) };
}

function toVType(saved: SavedValue | undefined): object | undefined {
  if (!saved || saved.elementType === 'structure') return undefined;
  const { elementType, severity, status } = saved;
  const value = encoded(saved.index ?? saved.value);
  // The service has no booleans, and cannot read a non-finite VFloat back in.
  const isOddFloat =
    elementType === 'float32' && [value].flat().some((element) => typeof element === 'string');
  const name = isOddFloat ? 'VDouble' : (VTYPE_NAMES[elementType] ?? 'VByte');
  const time = saved.timestamp ?? Date.now();
  const isAlarm = severity !== 'NO_ALARM';
  return {
    type: { name: Array.isArray(value) ? `${name}Array` : name, version: 1 },
    value,
    alarm: { severity: isAlarm ? severity : 'NONE', status: isAlarm ? 'RECORD' : 'NONE', name: status },
    time: { unixSec: Math.floor(time / SECOND), nanoSec: Math.floor((time % SECOND) * 1e6) },
    ...(elementType === 'enum' && { enum: { labels: saved.choices ?? [] } }),
    ...(elementType !== 'enum' && elementType !== 'string' && { display: { units: saved.units ?? '' } }),
  };
}

function encoded(value: PvValue): PvValue {
  if (Array.isArray(value)) return value.map(encoded);
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}
