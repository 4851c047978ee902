import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { FinishedCall } from '../tool-calls.js';

export class Metrics {
  readonly registry = new Registry();

  private readonly calls = new Counter({
    name: 'argus_tool_calls_total',
    help: 'Tool calls, by tool and by success, confirmation_required or error code.',
    labelNames: ['tool', 'outcome'],
    registers: [this.registry],
  });

  private readonly durations = new Histogram({
    name: 'argus_tool_duration_seconds',
    help: 'Time to answer a tool call.',
    labelNames: ['tool'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 1.5, 3.5, 10, 60],
    registers: [this.registry],
  });

  private readonly refusals = new Counter({
    name: 'argus_http_refusals_total',
    help: 'HTTP requests turned away, by status.',
    labelNames: ['status'],
    registers: [this.registry],
  });

  constructor(countConnections: () => number) {
    collectDefaultMetrics({ register: this.registry });
    const connections = new Gauge({
      name: 'argus_connections',
      help: 'Open MCP connections.',
      registers: [this.registry],
      collect: (): void => connections.set(countConnections()),
    });
  }

  countCall({ tool, outcome, durationMs }: FinishedCall): void {
    // A name that a client made up must not become a label.
    const name = tool?.name ?? 'unknown';
    this.calls.inc({ tool: name, outcome });
    this.durations.observe({ tool: name }, durationMs / 1000);
  }

  countRefusal(status: number): void {
    this.refusals.inc({ status });
  }
}
