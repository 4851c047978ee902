export type HistoryServices = object;

export function createHistoryServices(_needs: object): HistoryServices {
  return {};
}
