// What, among the figures of a pod and its node, hurts EPICS. A pure function of those figures.
import type {
  InterfaceFigures,
  NodeCpuFigures,
  NodeNetworkFigures,
  PodNetworkFigures,
} from '../../providers/prometheus/types.js';

export interface Figures {
  podNetwork?: PodNetworkFigures;
  network?: NodeNetworkFigures;
  cpu?: NodeCpuFigures;
}

export interface FigureFinding {
  severity: 'critical' | 'warning' | 'info';
  source: 'pod_network' | 'network' | 'cpu';
  /** `network`: packets are lost or a link is full. `load`: CPU or memory is short. */
  kind: 'network' | 'load';
  message: string;
}

/** A figure is a warning from the first level, and critical from the second. */
type Levels = readonly [warning: number, critical: number];

const UDP_LOSSES_PER_S: Levels = [0.1, 10];
/** Linux also counts frames of unknown protocols as drops, so every interface shows a trickle. */
const INTERFACE_DROPS_PER_S: Levels = [1, 100];
const INTERFACE_ERRORS_PER_S: Levels = [0.1, 10];
const SQUEEZES_PER_S: Levels = [10, Number.POSITIVE_INFINITY];
const LINK_USED_PERCENT: Levels = [80, 95];
const CPU_BUSY_PERCENT: Levels = [85, 95];
const SOFTIRQ_PERCENT: Levels = [50, 90];
const IOWAIT_PERCENT: Levels = [20, Number.POSITIVE_INFINITY];
const LOAD_PER_CPU: Levels = [2, Number.POSITIVE_INFINITY];
const MEMORY_USED_PERCENT: Levels = [90, 95];

interface Check {
  value: number | undefined;
  levels: Levels;
  say(value: number): string;
}

export function figureFindings({ podNetwork, network, cpu }: Figures): FigureFinding[] {
  const podChecks = podNetwork?.interfaces.flatMap((link) => interfaceChecks(`pod ${podNetwork.pod}`, link));
  return [
    ...judge(podChecks ?? [], { source: 'pod_network', kind: 'network' }),
    ...judge(network ? networkChecks(network) : [], { source: 'network', kind: 'network' }),
    ...judge(cpu ? loadChecks(cpu) : [], { source: 'cpu', kind: 'load' }),
  ];
}

function judge(checks: Check[], origin: Pick<FigureFinding, 'source' | 'kind'>): FigureFinding[] {
  return checks.flatMap(({ value, levels: [warning, critical], say }) => {
    if (value === undefined || value < warning) return [];
    const severity = value >= critical ? 'critical' : 'warning';
    return { severity, ...origin, message: say(Number(value.toPrecision(3))) };
  });
}

function interfaceChecks(owner: string, link: InterfaceFigures): Check[] {
  const where = `Interface ${link.device} of ${owner}`;
  const speed = link.speed_bits_per_s;
  const traffic = Math.max(link.rx_bits_per_s ?? 0, link.tx_bits_per_s ?? 0);
  return [
    {
      value: speed ? (100 * traffic) / speed : undefined,
      levels: LINK_USED_PERCENT,
      say: (used) =>
        `${where} is saturated: ${used}% of its link speed is in use, which delays PVs and images.`,
    },
    {
      value: (link.rx_drops_per_s ?? 0) + (link.tx_drops_per_s ?? 0),
      levels: INTERFACE_DROPS_PER_S,
      say: (rate) => `${where} drops ${rate} packets/s.`,
    },
    {
      value: (link.rx_errors_per_s ?? 0) + (link.tx_errors_per_s ?? 0),
      levels: INTERFACE_ERRORS_PER_S,
      say: (rate) => `${where} has ${rate} packet errors/s. Check its cable, switch port and MTU.`,
    },
  ];
}

function networkChecks(network: NodeNetworkFigures): Check[] {
  const { node, udp_rcvbuf_errors_per_s: overflows = 0, udp_in_errors_per_s: errors = 0 } = network;
  // The kernel counts each overflow among the input errors too.
  const why = overflows >= errors / 2 ? 'receive buffers overflow' : 'they arrive damaged';
  return [
    {
      value: Math.max(overflows, errors),
      levels: UDP_LOSSES_PER_S,
      say: (rate) =>
        `Node ${node} drops ${rate} UDP datagrams/s because ${why}. PV searches and camera frames get lost.`,
    },
    {
      value: network.softnet_dropped_per_s,
      levels: UDP_LOSSES_PER_S,
      say: (rate) =>
        `The kernel of node ${node} drops ${rate} packets/s because its softnet backlog is full.`,
    },
    {
      value: network.softnet_squeezed_per_s,
      levels: SQUEEZES_PER_S,
      say: (rate) => `The kernel of node ${node} runs out of time for incoming packets ${rate} times/s.`,
    },
    ...network.interfaces.flatMap((link) => interfaceChecks(`node ${node}`, link)),
  ];
}

function loadChecks(cpu: NodeCpuFigures): Check[] {
  const { node, cpus, load1, memory_available_percent: available } = cpu;
  return [
    {
      value: cpu.busy_percent,
      levels: CPU_BUSY_PERCENT,
      say: (busy) => `The CPUs of node ${node} are ${busy}% busy, so IOC scans may run late.`,
    },
    {
      value: cpu.max_cpu_softirq_percent,
      levels: SOFTIRQ_PERCENT,
      say: (share) => `One CPU of node ${node} spends ${share}% of its time on network interrupts (softirq).`,
    },
    {
      value: cpu.iowait_percent,
      levels: IOWAIT_PERCENT,
      say: (share) => `The CPUs of node ${node} wait for storage ${share}% of the time.`,
    },
    {
      value: cpus && load1 !== undefined ? load1 / cpus : undefined,
      levels: LOAD_PER_CPU,
      say: (load) => `The load of node ${node} is ${load} per CPU.`,
    },
    {
      value: available === undefined ? undefined : 100 - available,
      levels: MEMORY_USED_PERCENT,
      say: (used) => `Node ${node} has ${used}% of its memory in use, so pods may be killed or evicted.`,
    },
  ];
}
