export type ClusterServices = object;

export function createClusterServices(_needs: object): ClusterServices {
  return {};
}
