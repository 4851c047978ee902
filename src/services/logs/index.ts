import type { Logs } from './types.js';

export interface LogServices {
  logs: Logs;
}

export function createLogServices(_needs: object): LogServices {
  return {} as LogServices;
}
