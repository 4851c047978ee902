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
  const points = (data?.samples ?? []).flatMap(({ timestamp, value, severity }) =>
    typeof value === 'number' && severity !== 'INVALID' ? [{ time: Date.parse(timestamp), value }] : [],
  );
  if (!data || points.length < 2) return [];
  const values = points.map(({ value }) => value);
  const range = `${rounded(Math.min(...values))} to ${rounded(Math.max(...values))} ${data.units ?? ''}`;
  return [`${data.pv_name}, ${range.trim()}`, sparkline(points)];
}

/** Spaced by time. A stretch without samples is dotted, since nothing is known about it. */
export function sparkline(points: readonly { time: number; value: number }[]): string {
  const scale = (numbers: number[], steps: number): number[] => {
    const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
    return numbers.map((number) => Math.round(((number - low) / (high - low || 1)) * (steps - 1)));
  };
  const width = Math.min(SPARKLINE_WIDTH, points.length);
  const heights = scale(
    points.map(({ value }) => value),
    BARS.length,
  );
  const columns: string[] = Array(width).fill('·');
  scale(
    points.map(({ time }) => time),
    width,
  ).forEach((column, index) => {
    columns[column] = BARS.charAt(heights[index] ?? 0);
  });
  return columns.join('');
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
