// A container's log, made fit to show, whether it comes from Kubernetes or from Loki.
import { stripVTControlCharacters } from 'node:util';
import { redactText } from '../core/redaction.js';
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
  const rowsByLine = lines.map(({ text }) => withoutTerminalCodes(text).replace(/\n$/, '').split('\n'));
  const redactedRows = redactText(rowsByLine.flat().join('\n')).split('\n');
  let end = 0;
  return lines.map((line, index) => {
    const start = end;
    end += rowsByLine[index]?.length ?? 0;
    return { ...line, text: shorten(redactedRows.slice(start, end).join('\n'), MAX_LINE_LENGTH) };
  });
}
