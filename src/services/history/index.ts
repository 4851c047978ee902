import type { Archiver } from '../../providers/archiver/types.js';
import type { Epics } from '../../providers/epics/types.js';
import { Archive } from './archive.js';
import type { History } from './types.js';

export interface HistoryServices {
  history: History;
}

export function createHistoryServices(needs: {
  archiver: Archiver | undefined;
  epics: Epics | undefined;
}): HistoryServices {
  return { history: new Archive(needs) };
}
