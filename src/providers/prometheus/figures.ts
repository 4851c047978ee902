// Which metric gives which figure, and the arithmetic from samples to figures.
import { rounded } from '../../core/numbers.js';
import type { InterfaceFigures, NodeCpuFigures } from './types.js';

export interface Sample {
  labels: Record<string, string>;
  value: number;
}

/** A figure's name, and the samples of its metric. */
export type Samples<Figure extends string> = Record<Figure, Sample[]>;

type InterfaceFigure = Exclude<keyof InterfaceFigures, 'device'>;

const MAX_INTERFACES = 12;

/** Loopback, and the host's ends of the pods' own interfaces. */
export const VIRTUAL_INTERFACES =
  '(lo|(veth|cali|lxc|cilium|docker|tunl|tap|kube-|nodelocaldns|ovs-|genev).*)';

export const NODE_INTERFACE_METRICS = {
  mtu: 'node_network_mtu_bytes',
  rx_bits_per_s: 'node_network_receive_bytes_total',
  tx_bits_per_s: 'node_network_transmit_bytes_total',
  rx_packets_per_s: 'node_network_receive_packets_total',
  rx_drops_per_s: 'node_network_receive_drop_total',
  rx_errors_per_s: 'node_network_receive_errs_total',
  tx_drops_per_s: 'node_network_transmit_drop_total',
  tx_errors_per_s: 'node_network_transmit_errs_total',
  speed_bits_per_s: 'node_network_speed_bytes',
} satisfies Record<InterfaceFigure, string>;

export const POD_INTERFACE_METRICS = {
  rx_bits_per_s: 'container_network_receive_bytes_total',
  tx_bits_per_s: 'container_network_transmit_bytes_total',
  rx_packets_per_s: 'container_network_receive_packets_total',
  rx_drops_per_s: 'container_network_receive_packets_dropped_total',
  rx_errors_per_s: 'container_network_receive_errors_total',
  tx_drops_per_s: 'container_network_transmit_packets_dropped_total',
  tx_errors_per_s: 'container_network_transmit_errors_total',
} satisfies Partial<Record<InterfaceFigure, string>>;

export const KERNEL_METRICS = {
  udp_rcvbuf_errors_per_s: 'node_netstat_Udp_RcvbufErrors',
  udp_in_errors_per_s: 'node_netstat_Udp_InErrors',
  softnet_dropped_per_s: 'node_softnet_dropped_total',
  softnet_squeezed_per_s: 'node_softnet_times_squeezed_total',
};

export const LOAD_METRICS = {
  cpuTime: 'node_cpu_seconds_total',
  load1: 'node_load1',
  memoryAvailable: 'node_memory_MemAvailable_bytes',
  memoryTotal: 'node_memory_MemTotal_bytes',
};

export function isCounter(metric: string): boolean {
  return metric.endsWith('_total') || metric.startsWith('node_netstat_');
}

/** Busiest first. Of two series for one interface, as when a node is scraped twice, the larger counts. */
export function interfacesOf(samples: Partial<Samples<InterfaceFigure>>, label: string): InterfaceFigures[] {
  const interfaces = new Map<string, InterfaceFigures>();
  for (const [figure, series] of Object.entries(samples) as [InterfaceFigure, Sample[]][]) {
    // A link of unknown speed reports a negative one.
    for (const { labels, value } of series.filter((sample) => sample.value >= 0)) {
      const device = labels[label] ?? 'unknown';
      const figures = interfaces.get(device) ?? { device };
      figures[figure] = Math.max(figures[figure] ?? 0, rounded(figure.includes('bits') ? 8 * value : value));
      interfaces.set(device, figures);
    }
  }
  const weight = (link: InterfaceFigures): number => (link.rx_bits_per_s ?? 0) + (link.tx_bits_per_s ?? 0);
  return [...interfaces.values()].sort((a, b) => weight(b) - weight(a)).slice(0, MAX_INTERFACES);
}

export function totalOf(samples: readonly Sample[]): number | undefined {
  return samples.length > 0 ? rounded(sum(samples)) : undefined;
}

function sum(samples: readonly Sample[]): number {
  return samples.reduce((total, { value }) => total + value, 0);
}

/**
 * Shares are of the CPU time that was recorded, not of the window. Otherwise a node that has just
 * booted, and so has little idle time on record, would look fully busy.
 */
export function loadOf(
  samples: Samples<keyof typeof LOAD_METRICS>,
): Omit<NodeCpuFigures, 'node' | 'window_minutes'> {
  const { cpuTime } = samples;
  const cpus = [...Map.groupBy(cpuTime, ({ labels }) => labels.cpu).values()];
  const share = (times: Sample[], modes: RegExp): number | undefined =>
    percent(sum(times.filter(({ labels }) => modes.test(labels.mode ?? ''))), sum(times));
  const highest = (modes: RegExp): number | undefined =>
    cpus.length > 0 ? Math.max(...cpus.map((times) => share(times, modes) ?? 0)) : undefined;
  const busy = /^(?!idle$|iowait$)/;
  return {
    cpus: cpus.length || undefined,
    load1: samples.load1[0]?.value,
    busy_percent: share(cpuTime, busy),
    softirq_percent: share(cpuTime, /^softirq$/),
    iowait_percent: share(cpuTime, /^iowait$/),
    max_cpu_busy_percent: highest(busy),
    max_cpu_softirq_percent: highest(/^softirq$/),
    memory_available_percent: percent(samples.memoryAvailable[0]?.value, samples.memoryTotal[0]?.value),
  };
}

function percent(part: number | undefined, whole: number | undefined): number | undefined {
  return part !== undefined && whole ? rounded((100 * part) / whole) : undefined;
}
