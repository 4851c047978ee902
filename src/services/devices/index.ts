export type DeviceServices = object;

export function createDeviceServices(_needs: object): DeviceServices {
  return {};
}
