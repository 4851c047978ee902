// A diagnosis for a person at a terminal.
import type { ToolResult } from '../client/types.js';
import { rounded } from '../core/numbers.js';
import { shorten } from '../core/text.js';

type Report = ToolResult<'diagnose_device'>;

const BARS = '▁▂▃▄▅▆▇█';
const SPARKLINE_WIDTH = 60;
const EXCERPT_LENGTH = 160;
const LOG_LINES = 3;

export function renderDiagnosis(device: string, report: Report): string {
  const { verdict, findings } = report;
  const label = report.simulated ? ' (simulated beamline)' : '';
  const blocks = [
    `${device}: ${verdict.health.toUpperCase()}${label}\n${verdict.summary}`,
    ...findings.map((finding) =>
      block(`${finding.severity}: ${finding.cause} (${finding.confidence} confidence)`, [
        finding.message,
        ...finding.evidence.map((evidence) => `- ${evidence}`),
        `Next: ${finding.next_step}`,
      ]),
    ),
    block(
      'Timeline',
      report.timeline.map(({ time, message }) => `${time}  ${message}`),
    ),
    block('Live PVs', livePvLines(report)),
    block('Last hour', trendLines(report)),
    block('IOC', iocLines(report)),
    block(
      'Logbook',
      (report.logbook.data ?? []).map(({ id, title, created_at }) => `#${id} ${created_at}  ${title}`),
    ),
    block(
      'Manuals',
      (report.documentation.data ?? []).map((doc) => `${doc.source_path}: ${oneLine(doc.excerpt)}`),
    ),
    block('Not checked', report.not_checked),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function block(title: string, lines: readonly string[]): string {
  return lines.length === 0 ? '' : [title, ...lines.map((line) => `  ${line}`)].join('\n');
}

function oneLine(text: string): string {
  return shorten(text.replace(/\s+/g, ' '), EXCERPT_LENGTH);
}

function livePvLines({ live_pvs: { data } }: Report): string[] {
  const width = Math.max(...(data ?? []).map(({ name }) => name.length));
  return (data ?? []).map(({ name, value, units, severity, status, note }) => {
    const reading =
      value === null
        ? note
        : `${oneLine(typeof value === 'string' ? value : JSON.stringify(value))} ${units ?? ''}`;
    const alarm = severity === 'NO_ALARM' ? undefined : [severity, status].filter(Boolean).join('/');
    return [name.padEnd(width), reading?.trim(), alarm].filter(Boolean).join('  ');
  });
}

function trendLines({ history: { data } }: Report): string[] {
  const points = (data?.samples ?? []).flatMap(({ timestamp, value, severity, min, max }) => {
    if (typeof value !== 'number' || severity === 'INVALID') return [];
    // The mean of a bin would hide a spike.
    return [{ time: Date.parse(timestamp), value, low: min ?? value, high: max ?? value }];
  });
  if (!data || points.length < 2) return [];
  const low = Math.min(...points.map((point) => point.low));
  const high = Math.max(...points.map((point) => point.high));
  const range = `${rounded(low)} to ${rounded(high)} ${data.units ?? ''}`;
  return [`${data.pv_name}, ${range.trim()}`, sparkline(points, low, high)];
}

/** Spaced by time. A stretch without samples is dotted, since nothing is known about it. */
function sparkline(points: readonly { time: number; value: number }[], low: number, high: number): string {
  const times = points.map(({ time }) => time);
  const [start, end] = [Math.min(...times), Math.max(...times)];
  const columns: string[] = Array(Math.min(SPARKLINE_WIDTH, points.length)).fill('·');
  for (const { time, value } of points) {
    columns[stepOf(time, start, end, columns.length)] = BARS.charAt(stepOf(value, low, high, BARS.length));
  }
  return columns.join('');
}

/** Where `value` stands between `low` and `high`, from 0 to `steps - 1`. */
function stepOf(value: number, low: number, high: number, steps: number): number {
  return Math.round(((value - low) / (high - low || 1)) * (steps - 1));
}

function iocLines({ pod: { data: pod }, argocd: { data: app }, pod_logs: { data: logs } }: Report): string[] {
  const logLines =
    typeof logs === 'string' ? logs.split('\n') : (logs ?? []).map(({ line }) => line).reverse();
  const readiness = pod?.ready ? 'ready' : 'not ready';
  return [
    pod &&
      `Pod ${pod.name} on ${pod.node ?? 'no node'}: ${pod.phase}, ${readiness}, ${pod.restart_count} restarts`,
    app && `Application ${app.name}: ${app.sync_status}, ${app.health_status}`,
    ...logLines
      .filter(Boolean)
      .slice(-LOG_LINES)
      .map((line) => `Log: ${oneLine(line)}`),
  ].filter((line) => line !== null);
}
