export type LogbookServices = object;

export function createLogbookServices(_needs: object): LogbookServices {
  return {};
}
