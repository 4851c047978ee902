// A container's log, made fit to show, whether it comes from Kubernetes or from Loki.
import { stripVTControlCharacters } from 'node:util';
import { groupBy } from '../core/collections.js';
import { REDACTED, redactText } from '../core/redaction.js';
import { shorten } from '../core/text.js';

const MAX_LINE_LENGTH = 2000;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?: |$)/;

interface LogLine {
  time?: number;
  text: string;
}

/** Reads a log as the Kubernetes API gives it, with or without timestamps. Blank lines are dropped. */
export function logLines(log: string): LogLine[] {
  return cleanLog(log.split('\n').map(timed)).filter(({ text }) => text.trim());
}

function timed(line: string): LogLine {
  const [stamp] = TIMESTAMP.exec(line.trimEnd()) ?? [];
  return stamp
    ? { time: Date.parse(stamp.trim()) || undefined, text: line.slice(stamp.length) }
    : { text: line };
}

export function withoutTerminalCodes(text: string): string {
  return stripVTControlCharacters(text).replaceAll('\r', '');
}

/**
 * Redacts the log as a whole, because a secret's name and value may be on different lines.
 * @param lines of one container, oldest first
 */
export function cleanLog<Line extends LogLine>(lines: readonly Line[]): Line[] {
  const rows = lines.flatMap((line) =>
    withoutTerminalCodes(line.text)
      .replace(/\n$/, '')
      .split('\n')
      .map((text) => ({ line, text })),
  );
  // A secret of several lines becomes one, so each redacted row is traced back by how it starts.
  let next = 0;
  const redacted = redactText(rows.map(({ text }) => text).join('\n'))
    .split('\n')
    .map((text) => {
      const [start = ''] = text.split(REDACTED, 1);
      while (next < rows.length - 1 && !rows[next]?.text.startsWith(start)) next++;
      return { line: rows[next++]?.line, text };
    });
  return [...groupBy(redacted, ({ line }) => line)].flatMap(([line, parts]) => {
    const text = shorten(parts.map((part) => part.text).join('\n'), MAX_LINE_LENGTH);
    return line ? { ...line, text } : [];
  });
}
