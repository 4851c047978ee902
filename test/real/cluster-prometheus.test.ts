// The queries against a real Prometheus, which scrapes a local exporter whose counters rise steadily.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { serveHttp } from '../../src/simulator/http-service.js';
import { open } from '../cluster/support.js';
import { scratchFolder } from '../support/argus.js';
import { freePort, installed, startProgram } from './support/programs.js';

const GAUGES = {
  'node_uname_info{nodename="node-1.facility.invalid"}': 1,
  node_load1: 1.5,
  node_memory_MemTotal_bytes: 1000,
  node_memory_MemAvailable_bytes: 30,
  'node_network_mtu_bytes{device="eth0"}': 9000,
  'node_network_speed_bytes{device="eth0"}': 125e6,
  'node_network_speed_bytes{device="eth1"}': -125e3,
};
const RATES = {
  'node_cpu_seconds_total{cpu="0",mode="idle"}': 0.2,
  'node_cpu_seconds_total{cpu="0",mode="softirq"}': 0.8,
  'node_cpu_seconds_total{cpu="1",mode="idle"}': 1,
  node_netstat_Udp_RcvbufErrors: 40,
  'node_softnet_dropped_total{cpu="0"}': 0,
  'node_network_receive_bytes_total{device="eth0"}': 110e6,
  'node_network_receive_bytes_total{device="eth1"}': 1000,
  'node_network_receive_bytes_total{device="lo"}': 900e6,
  'node_network_receive_bytes_total{device="veth12ab"}': 900e6,
  'container_network_receive_bytes_total{namespace="beamline",pod="cam-0",interface="net1"}': 5e6,
  'container_network_receive_packets_dropped_total{namespace="beamline",pod="cam-0",interface="net1"}': 20,
  'container_network_receive_packets_dropped_total{namespace="other",pod="cam-0",interface="net1"}': 9000,
};
const kubernetes = { iocs: [{ name: 'cam' }], nodes: [{ name: 'node-2', internalIp: '127.0.0.2' }] };
const stops = [];
let env: Record<string, string>;

beforeAll(async () => {
  // Each scrape also carries the two minutes before it, so that a full window exists at once.
  const began = Date.now() - 120_000;
  let sent = began;
  const exporter = await serveHttp(() => {
    const times = [];
    for (; sent <= Date.now(); sent += 1000) times.push(sent);
    const lines = [
      ...Object.entries(GAUGES).map(([series, value]) => `${series} ${value}`),
      ...Object.entries(RATES).flatMap(([series, rate]) =>
        times.map((time) => `${series} ${(rate * (time - began)) / 1000} ${time}`),
      ),
    ];
    return { body: `${lines.join('\n')}\n` };
  });
  stops.push(exporter.close);
  const job = {
    job_name: 'node',
    scrape_interval: '1s',
    static_configs: [{ targets: [new URL(exporter.url).host] }],
  };
  const folder = scratchFolder({ 'prometheus.yml': JSON.stringify({ scrape_configs: [job] }) });
  const address = `127.0.0.1:${await freePort()}`;
  const args = [
    `--config.file=${join(folder, 'prometheus.yml')}`,
    `--storage.tsdb.path=${join(folder, 'data')}`,
    `--web.listen-address=${address}`,
  ];
  stops.push(
    (await startProgram(installed('servers', 'bin', 'prometheus'), args, { ready: /ready to receive/ })).stop,
  );
  await vi.waitUntil(() => exporter.requestCount >= 3, 60_000);
  env = { PROMETHEUS_BASE_URL: `http://${address}` };
});

afterAll(() => Promise.all(stops.map((stop) => stop())));

test("a node's figures are the exporter's rates", async () => {
  const { argus } = await open({ kubernetes }, env);
  const { network, cpu, findings } = await argus.call('inspect_node', { node: 'node-1', window_minutes: 1 });
  expect(cpu).toMatchObject({
    cpus: 2,
    load1: 1.5,
    busy_percent: 40,
    max_cpu_softirq_percent: 80,
    memory_available_percent: 3,
  });
  expect(network).toMatchObject({
    udp_rcvbuf_errors_per_s: expect.toSatisfy((rate) => rate > 37 && rate <= 40),
    softnet_dropped_per_s: 0,
  });
  expect(network.interfaces.map(({ device, speed_bits_per_s }) => [device, speed_bits_per_s])).toEqual([
    ['eth0', 1e9],
    ['eth1', undefined],
  ]);
  expect(findings.map(({ message }) => message)).toEqual(
    [/UDP/, /memory/, /saturated/, /softirq/].map((word) => expect.stringMatching(word)),
  );
});

test("a pod's figures are its own", async () => {
  const { argus } = await open({ kubernetes }, env);
  const { pod_network, findings } = await argus.call('inspect_pod', { ioc: 'cam', window_minutes: 1 });
  expect(pod_network.interfaces).toMatchObject([
    { device: 'net1', rx_drops_per_s: expect.toSatisfy((rate) => rate > 18 && rate <= 20) },
  ]);
  expect(findings).toMatchObject([{ severity: 'warning', source: 'pod_network' }]);
});

test('an unscraped node, or a name full of PromQL, gives no figures rather than zeros', async () => {
  const { argus } = await open({ kubernetes }, env);
  expect((await argus.call('inspect_node', { node: 'node-2' })).sources.cpu).toContain(
    'no node-exporter series',
  );
  const alone = (await open({}, env)).argus;
  expect((await alone.call('inspect_pod', { pod: 'µ"}\\ or up{a="' })).sources.pod_network).toContain(
    'no figures',
  );
});
