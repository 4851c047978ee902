import type { Kubernetes } from './types.js';

export type { Kubernetes };

export function createKubernetes(_needs: object): Kubernetes | undefined {
  return undefined;
}
