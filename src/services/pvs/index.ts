import type { Epics } from '../../providers/epics/types.js';
import { PvReads } from './pv-reads.js';

export interface PvServices {
  pvs: PvReads;
}

export function createPvServices(needs: { epics: Epics | undefined }): PvServices {
  return { pvs: new PvReads(needs.epics) };
}
