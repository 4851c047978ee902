// A simulated PV to and from any DBR type that a client asks for.
import { SECOND } from '../../core/time.js';
import type { ByteSink } from '../../providers/epics/bytes.js';
import {
  CHOICE_BYTES,
  CHOICES_OFFSET,
  Form,
  MAX_CHOICES,
  type Native,
  nativeOf,
  readElements,
  STRING_BYTES,
  UNITS_BYTES,
  valueOffsetOf,
  writeElements,
} from '../../providers/epics/ca/dbr.js';
import { type Message, Status, writeMessage } from '../../providers/epics/ca/messages.js';
import { terminatedText, UTF8 } from '../../providers/epics/text.js';
import { ALARM_STATUSES, SEVERITIES } from '../../providers/epics/types.js';
import { EPICS_EPOCH_SECONDS } from '../../providers/epics/values.js';
import { bytesOf, type Pv, type Target } from './records.js';
import type { RecordValue } from './spec.js';

type ValueRequest = Pick<Message, 'command' | 'type' | 'count' | 'parameter2'>;

function cut(text: string, fieldSize: number): Buffer {
  return Buffer.from(text).subarray(0, fieldSize - 1);
}

function elementsOf({ pv, asBytes }: Target, native: Native): (number | Uint8Array)[] {
  const { value, choices } = pv.spec;
  if (asBytes) return bytesOf(String(value));
  const elements = Array.isArray(value) ? value : [value];
  if (native.name !== 'string') return elements.map(Number);
  return elements.map((element) => cut(choices?.[Number(element)] ?? String(element), STRING_BYTES));
}

/** Answers a read, or sends a subscription's update. */
export function writeValue(out: ByteSink, request: ValueRequest, target: Target): void {
  const { command, type, parameter2: id } = request;
  const native = nativeOf(type);
  const all = elementsOf(target, native);
  const count = request.count || all.length;
  const offset = valueOffsetOf(type);
  const status = target.pv.record.spec.unreadable ? Status.noReadAccess : Status.normal;
  const start = writeMessage(
    out,
    command,
    type,
    count,
    status,
    id,
    offset + Math.max(1, count) * native.size,
  );
  if (status !== Status.normal) return;
  writeElements(out, start + offset, native, all.slice(0, count));
  const form = type - native.code;
  if (form === Form.plain) return;
  const { alarm, timestamp } = target.pv;
  out.view.setUint16(start, Math.max(0, ALARM_STATUSES.indexOf(alarm.status)));
  out.view.setUint16(start + 2, SEVERITIES.indexOf(alarm.severity));
  if (form === Form.time && timestamp !== null) {
    out.view.setUint32(start + 4, Math.floor(timestamp / SECOND) - EPICS_EPOCH_SECONDS);
    out.view.setUint32(start + 8, Math.round((timestamp % 1000) * 1e6));
  }
  if (form >= Form.graphic) writeProperties(out, start, native, target.pv, form === Form.control);
}

function writeProperties(out: ByteSink, start: number, native: Native, pv: Pv, withControl: boolean): void {
  const { choices = [], units = '', precision = 0, displayLimits: display = [0, 0] } = pv.spec;
  if (native.name === 'enum') {
    const labels = choices.slice(0, MAX_CHOICES);
    out.view.setUint16(start + 4, labels.length);
    labels.forEach((label, index) => {
      out.bytes.set(cut(label, CHOICE_BYTES), start + CHOICES_OFFSET + index * CHOICE_BYTES);
    });
  }
  if (native.unitsOffset === undefined) return;
  if (native.name.startsWith('float')) out.view.setInt16(start + 4, precision);
  out.bytes.set(cut(units, UNITS_BYTES), start + native.unitsOffset);
  const none = [Number.NaN, Number.NaN] as const;
  const { alarmLimits: alarm = none, warningLimits: warning = none } = pv.spec;
  const control = pv.spec.controlLimits ?? pv.driveLimits ?? display;
  const limits = [display[1], display[0], alarm[1], warning[1], warning[0], alarm[0]];
  if (withControl) limits.push(control[1], control[0]);
  writeElements(out, start + native.unitsOffset + UNITS_BYTES, native, limits);
}

/** The value in a client's put. */
export function readValue(message: Message, { pv, asBytes }: Target): RecordValue {
  if (asBytes) return terminatedText(UTF8, message.bytes, message.start, message.count);
  const elements = readElements(message, UTF8);
  if (pv.native.name === 'string') return pv.capacity > 1 ? elements.map(String) : String(elements[0] ?? '');
  if (pv.capacity > 1) return elements.map(Number);
  // caput sends text, which is a label or a number.
  const [element = 0] = elements;
  return pv.native.name === 'enum' || Number.isNaN(Number(element)) ? element : Number(element);
}
