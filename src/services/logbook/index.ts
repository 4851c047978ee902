import type { Logbook } from './types.js';

export interface LogbookServices {
  logbook: Logbook;
}

export function createLogbookServices(_needs: object): LogbookServices {
  return {} as LogbookServices;
}
