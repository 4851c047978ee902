import { stripVTControlCharacters } from 'node:util';
import { REDACTED, redactText } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import type { PodLogLine } from './types.js';

const MAX_LINE_LENGTH = 2000;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?: |$)/;

/** Reads a container's log as the API gives it, with or without timestamps. */
export function logLines(log: string): PodLogLine[] {
  const lines = stripVTControlCharacters(log).replaceAll('\r', '').split('\n').map(timed);
  // A secret may span lines, so the log is redacted as a whole, and what remains is matched to its times.
  const redacted = redactText(lines.map(({ text }) => text).join('\n')).split('\n');
  let next = 0;
  return redacted.flatMap((text) => {
    const [start = ''] = text.split(REDACTED, 1);
    while (next < lines.length - 1 && !lines[next]?.text.startsWith(start)) next++;
    const time = lines[next++]?.time;
    return text.trim() ? { time, text: shorten(text, MAX_LINE_LENGTH) } : [];
  });
}

function timed(line: string): PodLogLine {
  const [stamp] = TIMESTAMP.exec(line) ?? [];
  return stamp
    ? { time: Date.parse(stamp.trim()) || undefined, text: line.slice(stamp.length) }
    : { text: line };
}
