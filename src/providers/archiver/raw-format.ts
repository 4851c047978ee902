// The archiver's raw format (EPICSEvent.proto), decoded as it arrives. Bytes in, samples out, no socket.
// A reply is a series of chunks: a header line, one line per sample, and an empty line.
import { PbfReader } from 'pbf';
import { SECOND } from '../../core/time.js';
import type { TextCodec } from '../epics/text.js';
import { RawLines } from './raw-lines.js';
import type { ArchivedMetadata, ArchivedSample, Reconnection, SampleConsumer, ValueKind } from './types.js';

/** Indexed by payload type. The waveforms follow in the same order, and then the pvAccess structure. */
export const ELEMENT_TYPES = ['string', 'short', 'float', 'enum', 'byte', 'int', 'double'] as const;
export type ElementType = (typeof ELEMENT_TYPES)[number];

export const HEADER_FIELD = { type: 1, pvName: 2, year: 3, pair: 15 } as const;
export const SAMPLE_FIELD = { seconds: 1, nanos: 2, value: 3, severity: 4, status: 5, pair: 7 } as const;
export const PAIR_FIELD = { name: 1, value: 2 } as const;

const STRUCTURE_TYPE = 2 * ELEMENT_TYPES.length;
const LENGTH_DELIMITED = 2;
const MAX_ELEMENTS = 4 * 1024 * 1024;
const MAX_TEXT_BYTES = 16 * 1024;
const ENUM_LABEL = /^ENUM_(\d{1,2})$/;
const TEXT = /^\P{Cc}[\P{Cc}\s\0]*$/u;

const READ_ELEMENT: Record<ElementType, (reader: PbfReader) => number | string> = {
  string: (reader) => reader.readString(),
  short: (reader) => reader.readSVarint(),
  float: (reader) => reader.readFloat(),
  enum: (reader) => reader.readSVarint(),
  byte: (reader) => new Int8Array(reader.readBytes().subarray(0, 1))[0] ?? 0,
  int: (reader) => reader.readSFixed32(),
  double: (reader) => reader.readDouble(),
};

/** Each chunk has a year and a type of its own. */
interface Chunk {
  yearStart: number;
  kind: ValueKind;
  element: ElementType;
  readElement(reader: PbfReader): number | string;
}

/** Throws a plain error, whose message says what is wrong, for anything that is not the format. */
export class RawDecoder {
  readonly metadata: ArchivedMetadata = { labels: [] };
  private readonly lines = new RawLines((bytes, length) => this.readLine(bytes, length));
  private reader = new PbfReader(new Uint8Array());
  private chunk: Chunk | undefined;

  constructor(
    private readonly consume: SampleConsumer,
    private readonly text: TextCodec,
  ) {}

  /** Returns false once the consumer has had enough. */
  push(piece: Uint8Array): boolean {
    return this.lines.push(piece);
  }

  end(): void {
    this.lines.end();
  }

  private readLine(bytes: Uint8Array, end: number): boolean {
    if (this.reader.buf !== bytes) this.reader = new PbfReader(bytes);
    this.reader.pos = 0;
    if (end === 0) this.chunk = undefined;
    else if (this.chunk) return this.consume(this.readSample(this.chunk, end));
    else this.chunk = this.readHeader(end);
    return true;
  }

  private readHeader(end: number): Chunk {
    const { reader, metadata } = this;
    let type = -1;
    let year = 0;
    while (reader.pos < end) {
      const field = nextField(reader, end);
      if (field === HEADER_FIELD.type) type = reader.readVarint();
      else if (field === HEADER_FIELD.year) year = reader.readVarint();
      else if (field !== HEADER_FIELD.pair) reader.skip(reader.type);
      else {
        const [name, value] = readPair(reader, end);
        const labelIndex = ENUM_LABEL.exec(name)?.[1];
        if (labelIndex) metadata.labels[Number(labelIndex)] = value || undefined;
        if (name === 'EGU' && value) metadata.units = value;
        if (name === 'cnxlostepsecs') metadata.lostAt = epochTime(value);
      }
    }
    const element = ELEMENT_TYPES[type % ELEMENT_TYPES.length];
    if (reader.pos !== end || !element || type > STRUCTURE_TYPE || year < 1970 || year > 9000) {
      throw new Error('it has no header of the raw format');
    }
    const kind = kindOf(type, element);
    return { yearStart: Date.UTC(year), kind, element, readElement: READ_ELEMENT[element] };
  }

  private readSample(chunk: Chunk, end: number): ArchivedSample {
    const { reader } = this;
    const { kind } = chunk;
    const value = kind === 'waveform' ? [] : null;
    const sample: ArchivedSample = { time: 0, nanos: 0, kind, value, severity: 0, status: 0 };
    let seconds = -1;
    let markers: Markers | undefined;
    while (reader.pos < end) {
      const field = nextField(reader, end);
      if (field === SAMPLE_FIELD.seconds) seconds = reader.readVarint();
      else if (field === SAMPLE_FIELD.nanos) sample.nanos = reader.readVarint();
      else if (field === SAMPLE_FIELD.value) this.readValue(sample, chunk, end);
      else if (field === SAMPLE_FIELD.severity) sample.severity = reader.readVarint(true);
      else if (field === SAMPLE_FIELD.status) sample.status = reader.readVarint(true);
      else if (field === SAMPLE_FIELD.pair) markers = this.readSamplePair(markers ?? {}, end);
      else reader.skip(reader.type);
    }
    const lacksValue = sample.value === null && kind !== 'structure';
    if (reader.pos !== end || lacksValue || seconds < 0 || seconds >= 2 ** 32 || sample.nanos >= 1e9) {
      throw new Error('a sample is damaged');
    }
    sample.time = chunk.yearStart + seconds * SECOND + Math.floor(sample.nanos / 1e6);
    const reconnection = markers && reconnectionOf(markers, sample.time);
    if (reconnection) sample.reconnection = reconnection;
    return sample;
  }

  private readSamplePair(markers: Markers, end: number): Markers {
    const [name, value] = readPair(this.reader, end);
    if (name === 'cnxlostepsecs' || name === 'cnxregainedepsecs' || name === 'startup') markers[name] = value;
    if (name === 'EGU' && value) this.metadata.units ??= value;
    return markers;
  }

  private readValue(sample: ArchivedSample, chunk: Chunk, end: number): void {
    const { reader } = this;
    if (chunk.kind === 'structure') reader.skip(reader.type);
    else if (chunk.kind !== 'waveform') sample.value = chunk.readElement(reader);
    else if (chunk.element === 'byte') this.readByteWaveform(sample);
    else {
      const elements = sample.value as (number | string)[];
      // Numbers come packed into one field, and strings as one field each.
      const elementsEnd = chunk.element === 'string' ? reader.pos + 1 : reader.readPackedEnd();
      while (reader.pos < Math.min(elementsEnd, end)) checkLength(elements.push(chunk.readElement(reader)));
    }
  }

  /** Long strings are archived as byte waveforms, and so are images. Text replaces the bytes, so all must be text. */
  private readByteWaveform(sample: ArchivedSample): void {
    const bytes = this.reader.readBytes();
    checkLength(bytes.length);
    const text = bytes.length <= MAX_TEXT_BYTES ? this.text.decode(Buffer.from(bytes), 0, bytes.length) : '';
    const isText = TEXT.test(text) && !text.includes('\ufffd');
    sample.kind = isText ? 'string' : 'waveform';
    sample.value = isText ? (text.split('\0', 1)[0] ?? '') : Array.from(new Int8Array(bytes));
  }
}

type Markers = { [Name in 'cnxlostepsecs' | 'cnxregainedepsecs' | 'startup']?: string };

function reconnectionOf(markers: Markers, sampleTime: number): Reconnection | undefined {
  if (markers.cnxlostepsecs === undefined && markers.cnxregainedepsecs === undefined) return undefined;
  return {
    lostAt: epochTime(markers.cnxlostepsecs),
    regainedAt: epochTime(markers.cnxregainedepsecs) ?? sampleTime,
    afterStartup: markers.startup === 'true',
  };
}

/** The archiver writes 0 for a time that it does not know. */
function epochTime(seconds = ''): number | undefined {
  return /^[1-9]\d{0,10}$/.test(seconds) ? Number(seconds) * SECOND : undefined;
}

function kindOf(type: number, element: ElementType): ValueKind {
  if (type === STRUCTURE_TYPE) return 'structure';
  if (type >= ELEMENT_TYPES.length) return 'waveform';
  return element === 'string' || element === 'enum' ? element : 'number';
}

/** Reads a tag, and makes sure that the field's length fits the line, as pbf itself trusts lengths. */
function nextField(reader: PbfReader, end: number): number {
  const tag = reader.readVarint();
  reader.type = tag & 7;
  if (reader.type === LENGTH_DELIMITED) {
    const start = reader.pos;
    if (reader.readVarint() + reader.pos > end) throw new Error('a field is longer than its line');
    reader.pos = start;
  }
  return tag >>> 3;
}

function readPair(reader: PbfReader, lineEnd: number): [name: string, value: string] {
  const end = Math.min(reader.readVarint() + reader.pos, lineEnd);
  const pair: [string, string] = ['', ''];
  while (reader.pos < end) {
    const field = nextField(reader, end);
    if (field === PAIR_FIELD.name) pair[0] = reader.readString();
    else if (field === PAIR_FIELD.value) pair[1] = reader.readString();
    else reader.skip(reader.type);
  }
  return pair;
}

function checkLength(elements: number): void {
  if (elements > MAX_ELEMENTS) throw new Error(`a waveform exceeds the limit of ${MAX_ELEMENTS} elements`);
}
