import type { Checkable } from '../../core/call.js';

export type Kubernetes = Checkable;

export function createKubernetes(_needs: object): Kubernetes | undefined {
  return undefined;
}
