import { type Logger, pino } from 'pino';
import { hideSecrets } from './redaction.js';
import type { Settings } from './settings.js';

export type Log = Logger;

const LEVELS = { debug: 'debug', info: 'info', warning: 'warn', error: 'error', critical: 'fatal' } as const;

/** Logs go to stderr, because stdout may be the MCP channel. */
export function createLog(settings: Settings, secrets: readonly string[]): Log {
  const format = settings.ARGUS_LOG_JSON ? (line: string): string => line : forConsole;
  return pino(
    {
      level: LEVELS[settings.ARGUS_LOG_LEVEL],
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => process.stderr.write(`${format(hideSecrets(line.trimEnd(), secrets))}\n`) },
  );
}

function forConsole(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line);
  const pairs = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return [time, level.toUpperCase(), msg, ...pairs].join(' ');
}
