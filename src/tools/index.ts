import { clusterTools } from './cluster/index.js';
import { deviceTools } from './devices/index.js';
import { diagnosisTools } from './diagnosis/index.js';
import { historyTools } from './history/index.js';
import { knowledgeTools } from './knowledge/index.js';
import { logbookTools } from './logbook/index.js';
import { logTools } from './logs/index.js';
import { operationTools } from './operations/index.js';
import { pvTools } from './pvs/index.js';
import { shiftTools } from './shift/index.js';
import type { Tool } from './tool.js';

/** In listing order. The server, the docs, the typed client and the tests all read this list. */
export const TOOLS = [
  ...diagnosisTools,
  ...shiftTools,
  ...deviceTools,
  ...pvTools,
  ...historyTools,
  ...logbookTools,
  ...logTools,
  ...knowledgeTools,
  ...clusterTools,
  ...operationTools,
] as const satisfies readonly Tool[];
