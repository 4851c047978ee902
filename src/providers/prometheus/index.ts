import type { Prometheus } from './types.js';

export type { Prometheus };

export function createPrometheus(_needs: object): Prometheus | undefined {
  return undefined;
}
