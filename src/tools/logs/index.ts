import { DAY, MINUTE, parseWindow } from '../../core/time.js';
import { deviceName, end, integer, name, namespace, start, words } from '../parameters.js';
import { readTool } from '../tool.js';

const MAX_LINES = 2000;
const USUAL_DOCUMENTS = 100;
const USUAL_LINES = 200;
/** Loki refuses a longer range by default. */
const MAX_MINUTES = (30 * DAY) / MINUTE;

const getAlarmHistory = readTool({
  name: 'get_alarm_history',
  title: 'Alarm history',
  description:
    "A device's past alarms from the alarm logger, and logbook entries tagged alarm. Newest first; default " +
    'the last 7 days. For alarms now use device_status.',
  toolset: 'history',
  input: { device_name: deviceName, start, end, limit: integer(1, 1000).default(50) },
  whenCut: 'Set end to the time of the oldest alarm shown.',
  run: async ({ device_name, limit, ...window }, { logs }, call) =>
    logs.alarmHistory({ name: device_name, window: parseWindow(window, 7 * DAY), limit }, call),
});

const getLogs = readTool({
  name: 'get_logs',
  title: 'Search central logs',
  description: 'Search the central logs in Elasticsearch or OpenSearch, newest first.',
  toolset: 'logs',
  input: {
    query: words.describe('query_string, such as level:ERROR AND "SR:QF12"'),
    index: name.optional(),
    limit: integer(1, MAX_LINES).default(USUAL_DOCUMENTS),
  },
  wantsVolume: ({ limit }) => limit > USUAL_DOCUMENTS,
  whenCut: `Narrow the query, or set limit above ${USUAL_DOCUMENTS} to get all.`,
  run: (search, { logs }, call) => logs.indexed(search, call),
});

const searchPodLogs = readTool({
  name: 'search_pod_logs',
  title: 'Search pod logs',
  description:
    "What an IOC or other pod printed, newest first: from Loki, else from the pod's own log (then give pod). " +
    'For the cause of a fault use diagnose_device.',
  toolset: 'logs',
  input: {
    namespace,
    pod: name.optional(),
    container: name.optional(),
    query: words.optional().describe('Substring, case-sensitive'),
    since_minutes: integer(1, MAX_MINUTES).default(60),
    limit: integer(1, MAX_LINES).optional().describe(`Default ${USUAL_LINES}`),
  },
  listed: ({ logs, iocs }) => logs.hasLoki || iocs.hasKubernetes,
  wantsVolume: ({ limit = 0 }) => limit > USUAL_LINES,
  whenCut: `Narrow the search, or set limit above ${USUAL_LINES} to get all.`,
  run: ({ query, since_minutes, ...where }, { logs }, call) =>
    logs.podLines({ ...where, text: query, window: parseWindow({}, since_minutes * MINUTE) }, call),
});

export const logTools = [getAlarmHistory, getLogs, searchPodLogs] as const;
