import type { Checkable } from '../../core/call.js';

export type Prometheus = Checkable;

export function createPrometheus(_needs: object): Prometheus | undefined {
  return undefined;
}
