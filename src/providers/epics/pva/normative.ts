// From a pvAccess structure to a reading, by the normative types where it is one.
import type { Detail } from '../dialect.js';
import { type TextCodec, textOfBytes } from '../text.js';
import {
  ALARM_STATUSES,
  type Limits,
  type PvDescription,
  type PvReading,
  type PvResult,
  type PvValue,
  SEVERITIES,
} from '../types.js';
import { MAX_ELEMENTS, shortestFloat32, timestampOf, tooManyElements } from '../values.js';
import { type Data, isStructure, type Structure } from './data.js';
import { type Composite, type Field, type FieldType, fieldOf } from './field-types.js';
import type { NumberArray } from './wire.js';

/** The classes of status that pvAccess has. An IOC puts the status itself into the alarm's message. */
const STATUS_CLASSES = ['NO_ALARM', 'DEVICE', 'DRIVER', 'RECORD', 'DB', 'CONF', 'UNDEFINED', 'CLIENT'];
const STATUS_BY_MESSAGE = new Map(
  ALARM_STATUSES.flatMap((status) => [[status, status] as const, [`${status}_ALARM`, status] as const]),
);
const NORMATIVE_VALUE = /^epics:nt\/NT(Scalar|ScalarArray|Enum|Table):/;
const DISPLAY_FIELDS = ['display', 'control', 'valueAlarm'];
const METADATA_FIELDS = new Set(['alarm', 'timeStamp', 'descriptor', ...DISPLAY_FIELDS]);

type Layout = 'value' | 'enum' | 'image' | 'whole';

interface Outline {
  layout: Layout;
  /** The fields up to the last that a bare reading needs. Most of a reply is the display metadata after them. */
  readingFields: readonly Field[];
}

const outlines = new WeakMap<Composite, Outline>();

export function outlineOf(type: Composite): Outline {
  let outline = outlines.get(type);
  if (!outline) {
    const layout = classify(type);
    const last = type.fields.findLastIndex(
      ({ name }) => layout === 'whole' || !DISPLAY_FIELDS.includes(name),
    );
    outline = { layout, readingFields: type.fields.slice(0, last + 1) };
    outlines.set(type, outline);
  }
  return outline;
}

function classify(type: Composite): Layout {
  if (type.id.startsWith('epics:nt/NTNDArray:')) return 'image';
  const value = fieldOf(type, 'value');
  const hasMore = type.fields.some(({ name }) => name !== 'value' && !METADATA_FIELDS.has(name));
  if (!value || (hasMore && !NORMATIVE_VALUE.test(type.id))) return 'whole';
  return isEnum(value) ? 'enum' : 'value';
}

export function isEnum(type: FieldType): boolean {
  return fieldOf(type, 'index')?.kind === 'scalar' && fieldOf(type, 'choices')?.kind === 'array';
}

interface Source {
  name: string;
  server: string;
  text: TextCodec;
}

export function resultOf(type: Composite, data: Structure, detail: Detail, source: Source): PvResult {
  const { layout } = outlineOf(type);
  const spelledOut = layout === 'whole' ? data : data.value;
  if (layout !== 'image' && elementsIn(spelledOut ?? null) > MAX_ELEMENTS)
    return tooManyElements(source.name);
  const alarm = layout === 'whole' ? worstAlarm(data) : part(data, 'alarm');
  const reading: PvReading = {
    state: 'ok',
    name: source.name,
    protocol: 'pva',
    value: null,
    timestamp: timeOf(data),
    severity: SEVERITIES[numberIn(alarm, 'severity') ?? 0] ?? 'INVALID',
    status: statusOf(alarm),
  };
  setValue(reading, layout, data, source.text);
  if (detail === 'value') return reading;
  const units = textIn(part(data, 'display'), 'units');
  if (units) reading.units = units;
  if (detail === 'units') return reading;
  const description: PvDescription = {
    ...reading,
    ...shapeOf(type),
    ...propertiesOf(data, layout),
    server: source.server,
  };
  return description;
}

function setValue(reading: PvReading, layout: Layout, data: Structure, codec: TextCodec): void {
  const { value = null } = data;
  if (layout === 'whole') reading.value = plain(data);
  else if (layout === 'image') reading.value = summaryOfImage(data);
  else if (layout === 'enum') {
    reading.index = Number(part(data, 'value').index);
    reading.value = choicesIn(data)[reading.index] || reading.index;
  } else reading.value = plain(value);
  if (layout !== 'value' || !(value instanceof Int8Array || value instanceof Uint8Array)) return;
  const text = textOfBytes(codec, Buffer.from(value.buffer), reading.name);
  if (text !== undefined) reading.text = text;
}

const NOTHING: Structure = {};

function part(data: Structure, name: string): Structure {
  const found = data[name];
  return isStructure(found) ? found : NOTHING;
}

function textIn(data: Structure, name: string): string | undefined {
  const found = data[name];
  return typeof found === 'string' && found !== '' ? found : undefined;
}

function numberIn(data: Structure, name: string): number | undefined {
  const found = data[name];
  return typeof found === 'number' || typeof found === 'bigint' ? Number(found) : undefined;
}

function choicesIn(data: Structure): string[] {
  const { choices } = part(data, 'value');
  return Array.isArray(choices) ? choices.map((choice) => (typeof choice === 'string' ? choice : '')) : [];
}

function statusOf(alarm: Structure): string {
  const named = STATUS_BY_MESSAGE.get(textIn(alarm, 'message') ?? '');
  return named ?? STATUS_CLASSES[numberIn(alarm, 'status') ?? 0] ?? 'UNDEFINED';
}

/** A group is in alarm when any of its members is. */
function worstAlarm(data: Structure): Structure {
  const severityOf = (alarm: Structure): number => numberIn(alarm, 'severity') ?? 0;
  return Object.values(data)
    .filter(isStructure)
    .map(worstAlarm)
    .reduce((worst, alarm) => (severityOf(alarm) > severityOf(worst) ? alarm : worst), part(data, 'alarm'));
}

/** A structure without a timestamp gets the time of reading, because null would mean "never processed". */
function timeOf(data: Structure): number | null {
  const time = part(data, 'timeStamp');
  const seconds = numberIn(time, 'secondsPastEpoch');
  return seconds === undefined
    ? Date.now()
    : timestampOf(seconds, (numberIn(time, 'nanoseconds') ?? 0) >>> 0);
}

function elementsIn(data: Data): number {
  if (typeof data !== 'object' || data === null) return 0;
  if (ArrayBuffer.isView(data)) return data.length;
  let elements = 0;
  for (const member of Object.values(data)) if (typeof member === 'object') elements += elementsIn(member);
  return elements;
}

function plain(data: Data): PvValue {
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) return data.map(plain);
  if (ArrayBuffer.isView(data)) return unpacked(data);
  return Object.fromEntries(Object.entries(data).map(([name, member]) => [name, plain(member)]));
}

function unpacked(numbers: NumberArray): PvValue[] {
  const isFloat32 = numbers instanceof Float32Array;
  const elements = new Array<PvValue>(numbers.length);
  for (let index = 0; index < elements.length; index++) {
    const number = numbers[index] ?? 0;
    elements[index] = isFloat32 ? shortestFloat32(Number(number)) : number;
  }
  return elements;
}

function summaryOfImage(data: Structure): PvValue {
  const { value: pixels, dimension } = data;
  const codec = textIn(part(data, 'codec'), 'name');
  const summary = {
    dimensions: Array.isArray(dimension)
      ? dimension.filter(isStructure).map((axis) => numberIn(axis, 'size') ?? 0)
      : [],
    unique_id: numberIn(data, 'uniqueId') ?? null,
  };
  if (codec) return { ...summary, codec };
  if (!ArrayBuffer.isView(pixels) || pixels.length === 0) return summary;
  let [min, max, sum] = [Infinity, -Infinity, 0];
  for (let index = 0; index < pixels.length; index++) {
    const pixel = Number(pixels[index]);
    if (pixel < min) min = pixel;
    if (pixel > max) max = pixel;
    sum += pixel;
  }
  const pixelType = pixels.constructor.name.replace(/^Big|Array$/g, '').toLowerCase();
  return { ...summary, pixel_type: pixelType, min, max, mean: sum / pixels.length };
}

function shapeOf(
  type: Composite,
): Pick<PvDescription, 'elementType' | 'isArray' | 'capacity' | 'maxStringBytes'> {
  const { layout } = outlineOf(type);
  if (layout === 'enum') return { elementType: 'enum', isArray: false };
  const value = layout === 'value' ? fieldOf(type, 'value') : undefined;
  const isArray = value?.kind === 'array';
  const element = isArray ? value.element : value;
  if (element?.kind !== 'scalar') return { elementType: 'structure', isArray };
  return {
    elementType: element.scalar,
    isArray,
    capacity: isArray ? value.bound : undefined,
    maxStringBytes: element.maxBytes,
  };
}

function limitsIn(data: Structure, low: string, high: string): Limits | undefined {
  const [lowest, highest] = [numberIn(data, low), numberIn(data, high)];
  return lowest === undefined || highest === undefined ? undefined : [lowest, highest];
}

function propertiesOf(data: Structure, layout: Layout): Partial<PvDescription> {
  const { value: _value, ...details } = data;
  const [display, valueAlarm] = [part(data, 'display'), part(data, 'valueAlarm')];
  return {
    precision: numberIn(display, 'precision'),
    description: textIn(display, 'description') ?? textIn(data, 'descriptor'),
    choices: layout === 'enum' ? choicesIn(data) : undefined,
    alarmMessage: textIn(part(data, 'alarm'), 'message'),
    displayLimits: limitsIn(display, 'limitLow', 'limitHigh'),
    controlLimits: limitsIn(part(data, 'control'), 'limitLow', 'limitHigh'),
    warningLimits: limitsIn(valueAlarm, 'lowWarningLimit', 'highWarningLimit'),
    alarmLimits: limitsIn(valueAlarm, 'lowAlarmLimit', 'highAlarmLimit'),
    details: layout === 'whole' ? {} : (plain(details) as Record<string, PvValue>),
  };
}
