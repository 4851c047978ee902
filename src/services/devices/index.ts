import type { Channels, Devices } from './types.js';

export interface DeviceServices {
  devices: Devices;
  channels: Channels;
}

export function createDeviceServices(_needs: object): DeviceServices {
  return {} as DeviceServices;
}
