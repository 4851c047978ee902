import { configured } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import type { AlarmLogger } from '../../providers/alarm-logger/types.js';
import { ELASTICSEARCH, type Elasticsearch } from '../../providers/elasticsearch/index.js';
import type { Loki } from '../../providers/loki/index.js';
import type { Iocs } from '../cluster/types.js';
import type { Devices } from '../devices/types.js';
import type { Logbook } from '../logbook/types.js';
import { alarmHistory } from './alarms.js';
import { indexedLogs } from './indexed-logs.js';
import { podLines } from './pod-logs.js';
import type { Logs } from './types.js';

export interface LogServices {
  logs: Logs;
}

interface Needs {
  settings: Pick<Settings, 'LOKI_DEFAULT_LIMIT'>;
  loki: Loki | undefined;
  elasticsearch: Elasticsearch | undefined;
  alarmLogger: AlarmLogger | undefined;
  iocs: Iocs;
  devices: Devices;
  logbook: Logbook;
}

export function createLogServices(needs: Needs): LogServices {
  return {
    logs: {
      hasLoki: needs.loki !== undefined,
      podLines: (query, read) =>
        podLines(needs, { ...query, limit: query.limit ?? needs.settings.LOKI_DEFAULT_LIMIT }, read),
      indexed: async (search, read) =>
        indexedLogs(configured(needs.elasticsearch, ELASTICSEARCH), search, read),
      alarmHistory: (query, read) => alarmHistory(needs, query, read),
    },
  };
}
