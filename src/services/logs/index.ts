export type LogServices = object;

export function createLogServices(_needs: object): LogServices {
  return {};
}
