export type ShiftServices = object;

export function createShiftServices(_needs: object): ShiftServices {
  return {};
}
