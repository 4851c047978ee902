// The Phoebus alarm logger.
import { HOUR, toIso } from '../../core/time.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, serveHttp } from '../http-service.js';
import { globPattern, isAtLeast, phoebusTime } from '../phoebus.js';

const MAX_PAGE = 1000;

/** A change of alarm state, unless it has `command` or `enabled`. */
export interface AlarmSpec {
  pv: string;
  /** Unix milliseconds at which the message was published. */
  at: number;
  /** Latched, such as `MAJOR`, `MAJOR_ACK` or `OK`. */
  severity?: string;
  /** Such as `HIHI_ALARM` or `Disconnected`. */
  message?: string;
  value?: string;
  /** The PV's own severity. Default: the latched one. */
  currentSeverity?: string;
  /** The alarm's own timestamp. Default: `at`. */
  raisedAt?: number;
  area?: string;
  command?: string;
  enabled?: boolean;
}

interface AlarmLoggerSpec {
  alarms?: AlarmSpec[];
  /** Default 5.0.2. Before 4.7.2 an ISO time is read as now. */
  version?: string;
}

interface SimulatedAlarmLogger extends SimulatedBackend {
  service: HttpService;
  alarms: AlarmSpec[];
  /** While false, every search succeeds and finds nothing. */
  elasticUp: boolean;
}

export async function startAlarmLogger(spec: AlarmLoggerSpec): Promise<SimulatedAlarmLogger> {
  const { version = '5.0.2' } = spec;
  const readsIso = isAtLeast(version, '4.7.2');
  const timeOf = (text: string): number =>
    readsIso && /T.*Z$/.test(text) ? Date.parse(text) : phoebusTime(text, HOUR);

  const service = await serveHttp(({ path, query }) => {
    if (path === '/') {
      const elastic = { status: logger.elasticUp ? 'Connected' : 'Failed to connect to elastic' };
      return { body: JSON.stringify({ name: 'Alarm logging Service', version, elastic }) };
    }
    if (path !== '/search/alarm') return { status: 404 };
    const start = query.has('start') ? timeOf(query.get('start') ?? '') : 0;
    const end = timeOf(query.get('end') ?? 'now');
    const inPath = globPattern(`*${query.get('pv') ?? ''}*`);
    const rows = logger.alarms
      .filter(({ at }) => logger.elasticUp && at >= start && at <= end)
      .sort((a, b) => b.at - a.at)
      .map(rowOf)
      .filter(({ config }) => inPath.test(config));
    return { body: rows.slice(0, Math.min(Number(query.get('size') ?? MAX_PAGE), MAX_PAGE)) };
  });
  const logger: SimulatedAlarmLogger = {
    service,
    alarms: [...(spec.alarms ?? [])],
    elasticUp: true,
    env: { ALARM_LOGGER_BASE_URL: service.url },
    close: () => service.close(),
  };
  return logger;
}

function rowOf(alarm: AlarmSpec): { config: string; [member: string]: unknown } {
  const { pv, command, enabled, severity = 'MAJOR', message = 'STATE_ALARM' } = alarm;
  const path = `/Accelerator/${alarm.area ?? 'Machine'}/${pv}`;
  const common = { message_time: toIso(alarm.at), enabled: enabled ?? false };
  if (command) return { config: `command:${path}`, user: 'operator', command, ...common };
  if (enabled !== undefined) return { config: `config:${path}`, user: 'operator', ...common };
  return {
    config: `state:${path}`,
    pv,
    severity,
    message,
    value: alarm.value ?? '',
    time: toIso(alarm.raisedAt ?? alarm.at),
    current_severity: alarm.currentSeverity ?? severity.replace('_ACK', ''),
    current_message: alarm.currentSeverity === 'OK' ? 'NO_ALARM' : message,
    ...common,
  };
}
