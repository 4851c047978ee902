import { configured } from '../../core/errors.js';
import { ARCHIVER } from '../../providers/archiver/types.js';
import type { History } from './types.js';

export interface HistoryServices {
  history: History;
}

export function createHistoryServices(_needs: object): HistoryServices {
  const unconfigured = async (): Promise<never> => configured<never>(undefined, ARCHIVER);
  return {
    history: { configured: false, trend: unconfigured, events: unconfigured, archivingStatus: unconfigured },
  };
}
