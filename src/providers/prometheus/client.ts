import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { MINUTE } from '../../core/time.js';
import type { RestClient } from '../http/rest-client.js';
import {
  interfacesOf,
  isCounter,
  KERNEL_METRICS,
  LOAD_METRICS,
  loadOf,
  NODE_INTERFACE_METRICS,
  POD_INTERFACE_METRICS,
  type Sample,
  type Samples,
  totalOf,
  VIRTUAL_INTERFACES,
} from './figures.js';
import {
  type NodeCpuFigures,
  type NodeName,
  type NodeNetworkFigures,
  type PodName,
  type PodNetworkFigures,
  PROMETHEUS,
  type Prometheus,
} from './types.js';

const vectorSchema = z.lazy(() =>
  z.object({
    data: z.object({
      result: z.array(
        z.object({ metric: z.record(z.string(), z.string()), value: z.tuple([z.number(), z.string()]) }),
      ),
    }),
  }),
);

export class PrometheusClient implements Prometheus {
  private readonly instances = new Cache<string>({ ttlMs: MINUTE, maxSize: 1000 });

  constructor(private readonly rest: RestClient) {}

  async check(read: ReadOptions): Promise<string> {
    return counted((await this.query(LOAD_METRICS.load1, read)).length, 'node-exporter');
  }

  async podNetwork(
    { namespace, name, node }: PodName,
    minutes: number,
    read: ReadOptions,
  ): Promise<PodNetworkFigures> {
    const matchers = `namespace=${quoted(namespace)},pod=${quoted(name)},interface!~"${VIRTUAL_INTERFACES}"`;
    const samples = await this.measure(POD_INTERFACE_METRICS, matchers, minutes, read);
    assertScraped(Object.values(samples), `pod ${name}`, 'cAdvisor');
    return {
      namespace,
      pod: name,
      window_minutes: minutes,
      node,
      interfaces: interfacesOf(samples, 'interface'),
    };
  }

  async nodeNetwork(node: NodeName, minutes: number, read: ReadOptions): Promise<NodeNetworkFigures> {
    const instance = await this.instanceOf(node, read);
    const matcher = `instance=${quoted(instance)}`;
    const [links, kernel] = await Promise.all([
      this.measure(NODE_INTERFACE_METRICS, `${matcher},device!~"${VIRTUAL_INTERFACES}"`, minutes, read),
      this.measure(KERNEL_METRICS, matcher, minutes, read),
    ]);
    assertScraped([links.rx_bits_per_s, ...Object.values(kernel)], `node ${node.name}`, 'node-exporter');
    return {
      node: node.name,
      instance,
      window_minutes: minutes,
      ...Object.fromEntries(Object.entries(kernel).map(([figure, samples]) => [figure, totalOf(samples)])),
      interfaces: interfacesOf(links, 'device'),
    };
  }

  async nodeCpu(node: NodeName, minutes: number, read: ReadOptions): Promise<NodeCpuFigures> {
    const matcher = `instance=${quoted(await this.instanceOf(node, read))}`;
    const samples = await this.measure(LOAD_METRICS, matcher, minutes, read);
    assertScraped(Object.values(samples), `node ${node.name}`, 'node-exporter');
    return { node: node.name, window_minutes: minutes, ...loadOf(samples) };
  }

  /** Sites label an exporter by the node's name, its host name or its address. */
  private instanceOf(node: NodeName, read: ReadOptions): Promise<string> {
    return this.instances.get(`${node.name} ${node.internalIp}`, read, async (signal) => {
      for (const metric of ['node_uname_info', LOAD_METRICS.load1]) {
        const instance = exporterOf(node, await this.query(metric, { signal }));
        if (instance) return instance;
      }
      throw new BackendError(
        PROMETHEUS,
        'node_not_found',
        `Prometheus has no node-exporter series for node ${node.name}. Check that it is scraped.`,
      );
    });
  }

  private async measure<Figure extends string>(
    metrics: Record<Figure, string>,
    matchers: string,
    minutes: number,
    read: ReadOptions,
  ): Promise<Samples<Figure>> {
    const measured = Object.entries<string>(metrics).map(async ([figure, metric]) => {
      const series = `${metric}{${matchers}}`;
      return [figure, await this.query(isCounter(metric) ? `rate(${series}[${minutes}m])` : series, read)];
    });
    return Object.fromEntries(await Promise.all(measured));
  }

  private async query(query: string, read: ReadOptions): Promise<Sample[]> {
    const { data } = await this.rest.json({ ...read, path: '/api/v1/query', query: { query } }, vectorSchema);
    return data.result
      .map(({ metric, value: [, value] }) => ({ labels: metric, value: Number(value) }))
      .filter(({ value }) => Number.isFinite(value));
  }
}

/** PromQL strings take the escapes of JSON. */
function quoted(text: string): string {
  return JSON.stringify(text.toWellFormed());
}

/** By the node's name, else its address, else its name without a domain. */
function exporterOf({ name, internalIp }: NodeName, exporters: Sample[]): string | undefined {
  const shortName = withoutDomain(name) ?? name;
  const found =
    exporters.find(({ labels }) =>
      [labels.node, labels.nodename, labels.kubernetes_node, hostOf(labels.instance)].includes(name),
    ) ??
    exporters.find(({ labels }) => hostOf(labels.instance) === internalIp) ??
    exporters.find(({ labels }) =>
      [labels.nodename, hostOf(labels.instance)].map(withoutDomain).includes(shortName),
    );
  return found?.labels.instance;
}

function hostOf(instance = ''): string {
  return instance.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
}

/** Undefined for an IPv4 address. */
function withoutDomain(host = ''): string | undefined {
  return /^[\d.]*$/.test(host) ? undefined : host.toLowerCase().split('.')[0];
}

function assertScraped(samples: Sample[][], subject: string, exporter: string): void {
  if (samples.some((series) => series.length > 0)) return;
  throw new BackendError(
    PROMETHEUS,
    'query_error',
    `Prometheus has no figures for ${subject} in this window. Widen it, or check that ${exporter} is scraped.`,
  );
}
