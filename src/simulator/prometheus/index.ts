// Answers instant queries for one metric, or for its rate, with steady values.
import { SECOND } from '../../core/time.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, serveHttp } from '../http-service.js';
import type { NodeLoad, PodLoad, PrometheusSpec } from './spec.js';

const QUERY = /^(?:rate\()?(\w+)(?:\{(.*)\})?/;
const EQUALITY = /(\w+)="([^"]*)"/g;
const MEMORY_BYTES = 32e9;
const QUIET_BITS_PER_S = 2e6;

/** For a counter, the value is its rate. */
type Series = [metric: string, labels: Record<string, string>, value: number];

interface SimulatedPrometheus extends SimulatedBackend {
  service: HttpService;
  state: Required<PrometheusSpec>;
}

export async function startPrometheus(spec: PrometheusSpec): Promise<SimulatedPrometheus> {
  const state = { nodes: [], pods: [], ...spec };
  const service = await serveHttp(({ query }) => {
    const [, wanted, matchers = ''] = QUERY.exec(query.get('query') ?? '') ?? [];
    const equalities = [...matchers.matchAll(EQUALITY)];
    const result = [...state.nodes.flatMap(nodeSeries), ...state.pods.flatMap(podSeries)]
      .filter(
        ([metric, labels]) =>
          metric === wanted && equalities.every(([, key = '', value]) => labels[key] === value),
      )
      .map(([, metric, value]) => ({ metric, value: [Date.now() / SECOND, String(value)] }));
    return { body: { status: 'success', data: { resultType: 'vector', result } } };
  });
  return { env: { PROMETHEUS_BASE_URL: service.url }, service, state, close: service.close };
}

function nodeSeries(node: NodeLoad): Series[] {
  const {
    busyPercent = 10,
    memoryAvailablePercent = 60,
    udpDropsPerS = 0,
    rxBitsPerS = QUIET_BITS_PER_S,
  } = node;
  const host = { instance: `${node.name}:9100` };
  const link = { ...host, device: 'eth0' };
  return [
    ['node_uname_info', { ...host, nodename: node.name }, 1],
    ['node_cpu_seconds_total', { ...host, cpu: '0', mode: 'user' }, busyPercent / 100],
    ['node_cpu_seconds_total', { ...host, cpu: '0', mode: 'idle' }, 1 - busyPercent / 100],
    ['node_load1', host, busyPercent / 100],
    ['node_memory_MemTotal_bytes', host, MEMORY_BYTES],
    ['node_memory_MemAvailable_bytes', host, (MEMORY_BYTES * memoryAvailablePercent) / 100],
    ['node_netstat_Udp_RcvbufErrors', host, udpDropsPerS],
    ['node_netstat_Udp_InErrors', host, udpDropsPerS],
    ['node_network_receive_bytes_total', link, rxBitsPerS / 8],
    ['node_network_speed_bytes', link, 1e9 / 8],
    ['node_network_mtu_bytes', link, 1500],
  ];
}

function podSeries({ namespace, name, rxBitsPerS = QUIET_BITS_PER_S }: PodLoad): Series[] {
  const link = { namespace, pod: name, interface: 'eth0' };
  return [
    ['container_network_receive_bytes_total', link, rxBitsPerS / 8],
    ['container_network_receive_packets_dropped_total', link, 0],
  ];
}
