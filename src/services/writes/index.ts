import { stateDirectory } from '../../core/environment.js';
import type { Log } from '../../core/log.js';
import type { Settings } from '../../core/settings.js';
import { AuditLog } from '../../providers/store/audit-log.js';
import type { Store } from '../../providers/store/types.js';
import { WritePipeline } from './pipeline.js';

export interface WriteServices {
  pipeline: WritePipeline;
  audit: Pick<AuditLog, 'read'>;
}

interface Needs {
  settings: Settings;
  store: Store;
  log: Log;
  secrets: readonly string[];
}

export function createWriteServices(needs: Needs): WriteServices {
  const audit = new AuditLog(stateDirectory(needs.settings), needs.secrets);
  return { pipeline: new WritePipeline({ ...needs, audit }), audit };
}
