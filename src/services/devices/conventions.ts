// What PV names mean by the usual conventions of many facilities.
import type { PvRole } from './types.js';

function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const WRITES = setOf(
  'sp set setpoint setpt stpt s sel cmd command demand dmd ref req des ctrl ctl target w write ao soll',
);
/** These are measured, where a plain readback may only echo the setpoint. */
const MEASURES = setOf('mon meas measured act actual ist');
const READS = setOf(`${[...MEASURES].join(' ')} rb rbv rbk rdbk rdbck rbck readback read rd r get sts ai`);
const QUANTITIES =
  setOf(`i cur curr current v volt voltage b field k kl p pres press pressure t temp temperature
  pos position x y z gap angle phase phas amp ampl amplitude freq frequency power flow level speed charge energy
  intensity rate value val hv`);
const STATES =
  setOf(`state status stat sta on off onoff pwr enable enabled enbl mode opmode local remote locrem
  ready rdy standby switch acquire`);
const COMMANDS = setOf(
  'reset rst clear clr ack stop abort kill home start go proc exec init reboot open close',
);
/** They make a PV a setting of its subject, or a remark on it: `ILK_MASK`, `CURRENT_MAX`. */
const QUALIFIERS =
  setOf(`limit lim max min threshold thresh thr tol tolerance mask bypass count cnt counter delay
  time desc egu label labels msg message name history offset`);
const INTERLOCK =
  /intlk|intlck|ilck|itlk|(?<!m)ilk|interlock|(?<!de)fault|flt$|(?<!s)trip(?!l)|^fail|quench|^over(?:temp|cur|volt|heat|load)/;
const INTERLOCK_SETTINGS = setOf('enable enabled enbl disable level');
const RESET = /(?<!p)reset|\b(?:rst|clear|clr|ack)\b/;
const HEARTBEAT = /heart ?beat|\b(?:hb|hbt|alive|keepalive|watchdog)\b/;
/** Parts of a device, which some sites give a segment of their own. */
const PARTS =
  /^(?:water|cooling|door|ps|psu|output|out|sum|(?:stats|proc|roi|image|pva|over|tiff|hdf|stream)\d?)$/;
const SAME_THING = new Map([
  ...['i', 'cur', 'curr'].map((word) => [word, 'current'] as const),
  ...['v', 'volt'].map((word) => [word, 'voltage'] as const),
  ...['status', 'stat', 'sta'].map((word) => [word, 'state'] as const),
]);

export interface Signal {
  role: PvRole;
  /** What it is about, without the direction. A setpoint and its readback have the same one. */
  subject: string;
  /** False when the role is only assumed, so that a sibling may overrule it: `Gain` beside `Gain_RBV`. */
  isMarked: boolean;
  isMeasured: boolean;
}

/** The words of a signal: `PwrState-Sts`, `CURRENT_SP`, `ISet`, `SETI` and `BDES` all come apart. */
function wordsOf(signal: string): string[] {
  const spaced = signal.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$1$2 ').toLowerCase();
  const joined = spaced.replace(/\bset point\b|\bread back\b|\binter lock\b/g, (words) =>
    words.replace(' ', ''),
  );
  return (joined.match(/[a-z]+|\d+/g) ?? []).flatMap(splitRunTogether);
}

function isKnown(word: string): boolean {
  const inSet = [WRITES, READS, QUANTITIES, STATES, COMMANDS, QUALIFIERS].some((set) => set.has(word));
  return inSet || INTERLOCK.test(word) || HEARTBEAT.test(word);
}

function splitRunTogether(word: string): string[] {
  if (isKnown(word)) return [word];
  const isDirection = (part: string): boolean => part.length > 1 && (WRITES.has(part) || READS.has(part));
  const isSubject = (part: string): boolean => QUANTITIES.has(part) || STATES.has(part);
  for (let cut = 1; cut < word.length; cut++) {
    const parts = [word.slice(0, cut), word.slice(cut)];
    if (parts.some(isDirection) && parts.some(isSubject)) return parts;
  }
  return [word];
}

/** @param signal the part of a PV's name that follows the device's prefix */
export function readSignal(signal: string, recordType = ''): Signal {
  const words = wordsOf(signal);
  const marker = markerOf(words);
  const rest = words.filter((_word, index) => index !== marker);
  const markerWord = words[marker] ?? '';
  const isOutput = /^(?:ao|bo|mbbo|longout|int64out|stringout)$/.test(recordType);
  const isState =
    /^(?:bi|bo|mbbi|mbbo)$/.test(recordType) || /^(?:sts|sel|cmd|command)$/.test(markerWord)
      ? rest.length === 0 || rest.some((word) => STATES.has(word) || word === 'power')
      : STATES.has(rest.at(-1) ?? '');
  const isWritten = marker < 0 ? isOutput : WRITES.has(markerWord);
  const subject = rest.map((word) => SAME_THING.get(word) ?? word).join('_');
  return {
    role:
      recordType === 'motor' ? 'motor' : roleOfWords(rest, { markerWord, isWritten, isState, recordType }),
    subject: isState && !subject ? 'state' : subject,
    isMarked: marker >= 0 || recordType !== '',
    isMeasured: MEASURES.has(markerWord),
  };
}

/** Where the word is that tells a setpoint from a readback, or -1. */
function markerOf(words: readonly string[]): number {
  const last = words.findLastIndex((word) => !/^\d/.test(word));
  const word = words[last] ?? '';
  if (WRITES.has(word) || READS.has(word)) return last;
  // In `I:Ps1-I` the second I stands for input.
  if (word === 'i' && last > 0 && QUANTITIES.has(words[0] ?? '')) return last;
  return /^(?:set|get|read|target|actual|measured)$/.test(words[0] ?? '') ? 0 : -1;
}

interface Marks {
  markerWord: string;
  isWritten: boolean;
  isState: boolean;
  recordType: string;
}

function roleOfWords(
  words: readonly string[],
  { markerWord, isWritten, isState, recordType }: Marks,
): PvRole {
  const has = (set: ReadonlySet<string>): boolean => words.some((word) => set.has(word));
  const isRead = !isWritten && (markerWord !== '' || /^(?:ai|bi|mbbi|longin|int64in)$/.test(recordType));
  if (has(QUALIFIERS)) return 'other';
  if (HEARTBEAT.test(words.join(' '))) return 'heartbeat';
  if (RESET.test(words.join(' '))) return isRead ? 'other' : 'command';
  if (words.some((word) => INTERLOCK.test(word))) {
    // `TRIP_LEVEL` is a threshold, while `LEVEL_TRIP` is an interlock.
    return isWritten || INTERLOCK_SETTINGS.has(words.at(-1) ?? '') ? 'other' : 'interlock';
  }
  if (COMMANDS.has(words.at(-1) ?? '') && !isRead) return 'command';
  if (isState) return isWritten ? 'state_setpoint' : 'state_readback';
  if (/^(?:cmd|command)$/.test(markerWord) && !has(QUANTITIES)) return 'command';
  if (isWritten) return recordType === 'bo' && !markerWord ? 'command' : 'setpoint';
  // `CURRENT_SP_RB` echoes the setpoint, and measures nothing.
  if (/^(?:sp|set|setpoint)$/.test(words.at(-1) ?? '')) return 'other';
  if (markerWord === 'sts') return 'state_readback';
  return markerWord || has(QUANTITIES) || recordType === 'ai' ? 'readback' : 'other';
}

/** True when `text` only says what is measured or set, and so names no device. */
export function isSignal(text: string): boolean {
  // areaDetector puts a camera's own PVs under `cam1`, while CAM1 is the name of a camera.
  if (/^cam\d$/.test(text)) return true;
  const words = wordsOf(text);
  return (
    PARTS.test(text.toLowerCase()) || (words.length > 0 && words.every((w) => isKnown(w) || PARTS.test(w)))
  );
}

/** The part of a PV's name that stands for its device, when no directory says. */
export function prefixOf(pvName: string, recordType?: string): string {
  const [record = ''] = pvName.split(/\.(?=[A-Z]+\$?$)/);
  if (record.includes('}')) return record.slice(0, record.lastIndexOf('}') + 1);
  const segments = record.split(':');
  const last = segments.pop() ?? '';
  const isNumbered = /\d/.test(segments.at(-1) ?? '');
  if (recordType === 'motor' && !(isNumbered && isSignal(last))) return record;
  // `SR:M1`, `SR:QF12_CURRENT_SP` and `QF12-I-RB` hold the device in their last segment.
  const [, device, signal] = /^(.*\d)(?:[_-](\D+))?$/.exec(last) ?? [];
  if (device && !isNumbered && (!signal || isSignal(signal)) && !isSignal(device.replace(/\d+$/, ''))) {
    return [...segments, device].join(':');
  }
  while (segments.length > 2 && isSignal(segments.at(-1) ?? '')) segments.pop();
  if (segments.length === 2 && /\d/.test(segments[0] ?? '') && isSignal(segments[1] ?? '')) segments.pop();
  return segments.join(':') || record;
}

/** A PV's role by its name alone. A device's own `pvs` are better, since they weigh its type and siblings. */
export function roleOf(pvName: string, recordType?: string): PvRole {
  return readSignal(pvName.slice(prefixOf(pvName, recordType).length), recordType).role;
}

/** True for `SR:QF12:CURRENT_RB`, however its last part is spelt, and false for `SR:QF12`. */
export function namesSignal(name: string): boolean {
  const prefix = prefixOf(name);
  const rest = name.slice(prefix.length);
  // Below a numbered device, a part with a number of its own may be another device: `SR01:QF12`.
  const mayBeDevice = /\d/.test(rest) && !isSignal(/^\W(\w{4,}?)\d+$/.exec(rest)?.[1] ?? '');
  return rest !== '' && (isSignal(rest) || (/\d\W?$/.test(prefix) && !mayBeDevice));
}
