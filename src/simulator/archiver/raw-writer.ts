// Writes the archiver's raw format.
import { PbfWriter } from 'pbf';
import { SECOND } from '../../core/time.js';
import {
  ELEMENT_TYPES,
  type ElementType,
  HEADER_FIELD,
  PAIR_FIELD,
  SAMPLE_FIELD,
} from '../../providers/archiver/raw-format.js';
import { ESCAPE, ESCAPED_BYTES, NEWLINE } from '../../providers/archiver/raw-lines.js';
import { ALARM_STATUSES, SEVERITIES } from '../../providers/epics/types.js';
import type { SimulatedSample, SimulatedValue } from './types.js';

type Pairs = Record<string, string | undefined>;

export interface StoredSample extends SimulatedSample {
  fields?: Pairs;
}

const WIRE_TYPES = {
  short: 'SVarint',
  enum: 'SVarint',
  int: 'SFixed32',
  float: 'Float',
  double: 'Double',
} as const;

/** Indexed by byte: its escape code, or 0 for none. */
const ESCAPE_CODES = Uint8Array.from({ length: 256 }, (_, byte) => ESCAPED_BYTES.indexOf(byte) + 1);

export class RawWriter {
  private readonly message = new PbfWriter();
  private readonly output = new PbfWriter();
  private yearStart = 0;
  private yearEnd = 0;

  constructor(
    private readonly pv: string,
    private readonly element: ElementType,
    private readonly isWaveform: boolean,
  ) {}

  /** Starts a chunk for the year of `time`. */
  header(time: number, pairs: Pairs = {}): void {
    const { message } = this;
    const year = new Date(time).getUTCFullYear();
    this.yearStart = Date.UTC(year);
    this.yearEnd = Date.UTC(year + 1);
    if (this.output.pos > 0) this.endLine();
    const type = ELEMENT_TYPES.indexOf(this.element) + (this.isWaveform ? ELEMENT_TYPES.length : 0);
    message.writeVarintField(HEADER_FIELD.type, type);
    message.writeStringField(HEADER_FIELD.pvName, this.pv);
    message.writeVarintField(HEADER_FIELD.year, year);
    writePairs(message, HEADER_FIELD.pair, pairs);
    this.endLine();
  }

  sample({ time, value, severity, status, fields }: StoredSample): void {
    const { message } = this;
    if (time < this.yearStart || time >= this.yearEnd) this.header(time);
    message.writeVarintField(SAMPLE_FIELD.seconds, Math.floor((time - this.yearStart) / SECOND));
    message.writeVarintField(SAMPLE_FIELD.nanos, Math.floor((time % SECOND) * 1e6));
    writeValue(message, this.element, value);
    if (severity) message.writeVarintField(SAMPLE_FIELD.severity, SEVERITIES.indexOf(severity));
    if (status) message.writeVarintField(SAMPLE_FIELD.status, ALARM_STATUSES.indexOf(status));
    if (fields) writePairs(message, SAMPLE_FIELD.pair, fields);
    this.endLine();
  }

  finish(): Uint8Array {
    return this.output.finish();
  }

  private endLine(): void {
    const { message, output } = this;
    output.realloc(2 * message.pos + 1);
    for (let position = 0; position < message.pos; position++) {
      const byte = message.buf[position] as number;
      const code = ESCAPE_CODES[byte];
      if (code) output.buf[output.pos++] = ESCAPE;
      output.buf[output.pos++] = code || byte;
    }
    output.buf[output.pos++] = NEWLINE;
    message.pos = 0;
  }
}

function writeValue(message: PbfWriter, element: ElementType, value: SimulatedValue): void {
  const field = SAMPLE_FIELD.value;
  if (element === 'string') {
    for (const text of [value].flat()) message.writeStringField(field, String(text));
  } else if (element === 'byte') {
    message.writeBytesField(field, Uint8Array.from([value].flat(), Number));
  } else if (Array.isArray(value)) {
    message[`writePacked${WIRE_TYPES[element]}`](field, value as number[]);
  } else {
    message[`write${WIRE_TYPES[element]}Field`](field, Number(value));
  }
}

function writePairs(message: PbfWriter, field: number, pairs: Pairs): void {
  for (const [name, value] of Object.entries(pairs)) {
    if (value === undefined) continue;
    const writePair = (): void => {
      message.writeStringField(PAIR_FIELD.name, name);
      message.writeStringField(PAIR_FIELD.value, value);
    };
    message.writeMessage(field, writePair, pairs);
  }
}
