import type { Settings } from '../../core/settings.js';
import { SECOND } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { RestClient } from '../http/rest-client.js';
import { PrometheusClient } from './client.js';
import { PROMETHEUS, type Prometheus } from './types.js';

interface Needs {
  settings: Settings;
  http: HttpConnections;
}

export function createPrometheus({ settings, http }: Needs): Prometheus | undefined {
  const baseUrl = settings.PROMETHEUS_BASE_URL;
  if (!baseUrl) return undefined;
  const timeoutMs = settings.PROMETHEUS_TIMEOUT_SECONDS * SECOND;
  return new PrometheusClient(new RestClient(http, { backend: PROMETHEUS, baseUrl, timeoutMs }));
}
