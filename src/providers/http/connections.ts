import type { ConnectionOptions } from 'node:tls';
import type { Dispatcher } from 'undici';
import type { Settings } from '../../core/settings.js';
import { lazily } from '../../core/waiting.js';

export type TlsOptions = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;

const POOL: Readonly<{ connections: number; allowH2: boolean }> = {
  // For each backend. It is generous, or requests to one that has come back would queue behind hung ones.
  connections: 2048,
  // With HTTP/2 all requests would share one connection, and hang together when it does.
  allowH2: false,
};

const loadAgents = lazily(async () => {
  const [base, methods, direct, proxied] = await Promise.all([
    import('undici/lib/dispatcher/dispatcher.js'),
    import('undici/lib/api/index.js'),
    import('undici/lib/dispatcher/agent.js'),
    import('undici/lib/dispatcher/env-http-proxy-agent.js'),
  ]);
  // As undici's index does, which is too slow to load: see undici-parts.d.ts.
  Object.assign(base.default.prototype, methods.default);
  return { Agent: direct.default, EnvHttpProxyAgent: proxied.default };
});

/** The keep-alive connections that all backends share. undici loads on first use, not at start-up. */
export class HttpConnections {
  private readonly opened: Dispatcher[] = [];

  constructor(private readonly proxies: Pick<Settings, 'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY'>) {}

  readonly shared: () => Promise<Dispatcher> = lazily(async () => {
    const { EnvHttpProxyAgent } = await loadAgents();
    return this.keep(
      // Empty strings stop undici from reading the process environment, which the demo must ignore.
      new EnvHttpProxyAgent({
        ...POOL,
        httpProxy: this.proxies.HTTP_PROXY ?? '',
        httpsProxy: this.proxies.HTTPS_PROXY ?? '',
        noProxy: this.proxies.NO_PROXY ?? '',
        // Proxies commonly refuse CONNECT to any port but 443.
        proxyTunnel: false,
      }),
    );
  });

  /** Direct connections for a backend that has certificates of its own. */
  withTls(tls: TlsOptions): () => Promise<Dispatcher> {
    return lazily(async () => {
      const { Agent } = await loadAgents();
      return this.keep(new Agent({ ...POOL, connect: tls }));
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.map((dispatcher) => dispatcher.destroy()));
  }

  private keep(dispatcher: Dispatcher): Dispatcher {
    this.opened.push(dispatcher);
    return dispatcher;
  }
}
