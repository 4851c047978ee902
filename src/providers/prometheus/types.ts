// Figures from node-exporter and cAdvisor, keyed as in results. One that is not scraped is left out.
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const PROMETHEUS: Backend = {
  code: 'prometheus',
  label: 'Prometheus',
  setting: 'PROMETHEUS_BASE_URL',
};

export interface InterfaceFigures {
  device: string;
  mtu?: number;
  rx_bits_per_s?: number;
  tx_bits_per_s?: number;
  rx_packets_per_s?: number;
  rx_drops_per_s?: number;
  rx_errors_per_s?: number;
  tx_drops_per_s?: number;
  tx_errors_per_s?: number;
  speed_bits_per_s?: number;
}

export interface PodNetworkFigures {
  namespace: string;
  pod: string;
  window_minutes: number;
  node?: string;
  interfaces: InterfaceFigures[];
}

export interface NodeNetworkFigures {
  node: string;
  instance: string;
  window_minutes: number;
  interfaces: InterfaceFigures[];
  udp_rcvbuf_errors_per_s?: number;
  udp_in_errors_per_s?: number;
  softnet_dropped_per_s?: number;
  softnet_squeezed_per_s?: number;
}

export interface NodeCpuFigures {
  node: string;
  window_minutes: number;
  cpus?: number;
  load1?: number;
  busy_percent?: number;
  softirq_percent?: number;
  iowait_percent?: number;
  max_cpu_busy_percent?: number;
  max_cpu_softirq_percent?: number;
  memory_available_percent?: number;
}

export interface PodName {
  namespace: string;
  name: string;
  node?: string;
}

/** The address helps to find a node whose exporter does not carry its name. */
export interface NodeName {
  name: string;
  internalIp?: string;
}

/** Each throws when Prometheus has no series for the subject, so that silence never reads as zero. */
export interface Prometheus extends Checkable {
  podNetwork(pod: PodName, windowMinutes: number, read: ReadOptions): Promise<PodNetworkFigures>;
  nodeNetwork(node: NodeName, windowMinutes: number, read: ReadOptions): Promise<NodeNetworkFigures>;
  nodeCpu(node: NodeName, windowMinutes: number, read: ReadOptions): Promise<NodeCpuFigures>;
}
