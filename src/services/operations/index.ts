export type OperationServices = object;

export function createOperationServices(_needs: object): OperationServices {
  return {};
}
