export type PvServices = object;

export function createPvServices(_needs: object): PvServices {
  return {};
}
