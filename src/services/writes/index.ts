import type { Log } from '../../core/log.js';
import type { Settings } from '../../core/settings.js';
import type { Epics } from '../../providers/epics/types.js';
import { AuditLog } from '../../providers/store/audit-log.js';
import type { Store } from '../../providers/store/types.js';
import type { Site } from '../site.js';
import { WritePipeline } from './pipeline.js';
import { PvWrites } from './pv-writes.js';

export interface WriteServices {
  pipeline: WritePipeline;
  pvWrites: PvWrites;
  audit: Pick<AuditLog, 'read' | 'check' | 'gap'>;
}

interface Needs {
  settings: Settings;
  site: Site;
  epics: Epics | undefined;
  store: Store;
  log: Log;
  secrets: readonly string[];
}

export function createWriteServices(needs: Needs): WriteServices {
  const audit = new AuditLog(needs.settings, needs.secrets);
  return { pipeline: new WritePipeline({ ...needs, audit }), pvWrites: new PvWrites(needs), audit };
}
