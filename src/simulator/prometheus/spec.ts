/** Steady figures of one node-exporter. Whatever is left out is that of a quiet node. */
export interface NodeLoad {
  name: string;
  busyPercent?: number;
  memoryAvailablePercent?: number;
  udpDropsPerS?: number;
  /** Received on its 1 Gbit/s interface. */
  rxBitsPerS?: number;
}

export interface PodLoad {
  namespace: string;
  name: string;
  rxBitsPerS?: number;
}

export interface PrometheusSpec {
  nodes?: NodeLoad[];
  pods?: PodLoad[];
}
