import type { Checkable } from '../../core/call.js';

export type AlarmLogger = Checkable;

export function createAlarmLogger(_needs: object): AlarmLogger | undefined {
  return undefined;
}
