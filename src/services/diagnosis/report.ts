// Puts a finished investigation into the results of `device_status` and `diagnose_device`.
import { jsonBytes } from '../../core/json.js';
import { listed, shorten } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import { applicationSummary } from '../cluster/summaries.js';
import { type DeviceSummary, summaryOf } from '../devices/summary.js';
import type { Doc } from '../knowledge/types.js';
import { presentEntry } from '../logbook/entries.js';
import { mapSection, type Section, skipped } from '../sections.js';
import { presentEvent } from './events.js';
import type { Evidence } from './evidence.js';
import type { Finding } from './findings.js';
import type { Investigation, Sections } from './investigation.js';
import { MAX_READ_PVS } from './leads/epics.js';
import type { Precedents } from './precedents.js';
import { FULL, SIZES, type Size, SMALLEST } from './report-sizes.js';
import { plainFinding } from './rules/rule.js';
import { historyOf, livePvsOf, logOf } from './section-data.js';
import { eventsAround } from './timeline.js';
import type { DeviceDiagnosis, DeviceStatus } from './types.js';
import { verdictOf } from './verdict.js';

/** 8 KB, less what the server adds. */
const MAX_BYTES = 7900;

const SECTION_ORDER = [
  'live_pvs',
  'history',
  'pod',
  'pod_logs',
  'argocd',
  'logbook',
  'documentation',
] as const;
const CUT_NOTICE = 'Log, trend and lists are abridged. detail "full" gives more.';
const LEFT_TO_DIAGNOSIS =
  'history, logs, deployment, duplicate servers: Only diagnose_device looks at these.';
const NOT_ASKED = skipped('none', 'Not asked.');

export function statusReport(investigation: Investigation): DeviceStatus {
  const { live_pvs, pod } = investigation.sections;
  const report = commonPart(investigation, { live_pvs, pod }, FULL, []);
  return { ...report, not_checked: [...report.not_checked, LEFT_TO_DIAGNOSIS] };
}

export function diagnosisReport(
  investigation: Investigation,
  precedents: Precedents,
  full: boolean,
): DeviceDiagnosis {
  const { sections, evidence, findings, entries } = investigation;
  const events = eventsAround(findings[0]?.onset, evidence, entries);

  const inOrder = Object.fromEntries(SECTION_ORDER.map((name) => [name, sections[name] ?? NOT_ASKED]));

  function reportOf(size: Size): DeviceDiagnosis {
    const common = commonPart(investigation, inOrder, size, precedents.lines);
    const { verdict, findings: shown, not_checked, candidates, device, live_pvs, pod, ...closing } = common;
    const shortened = (doc: Doc): Doc => ({ ...doc, excerpt: shorten(doc.excerpt, size.textLength) });
    return {
      verdict,
      findings: shown,
      timeline: events
        .slice(0, size.events)
        .sort((a, b) => a.time - b.time)
        .map(presentEvent),
      not_checked,
      candidates,
      device,
      live_pvs,
      history: shownSection(sections.history, size, (trend) => historyOf(trend, size.points)),
      pod,
      pod_logs: shownSection(sections.pod_logs, size, (log) => logOf(log, evidence, size.logLines)),
      argocd: shownSection(sections.argocd, size, applicationSummary),
      logbook: shownSection(sections.logbook, size, (found) =>
        found.entries.slice(0, size.entries).map((entry) => ({
          ...presentEntry(entry, size.textLength),
          title: shorten(entry.title, size.textLength),
        })),
      ),
      documentation: shownSection(sections.documentation, size, ({ results }) =>
        passageFirst(precedents.passage, results).slice(0, size.passages).map(shortened),
      ),
      ...closing,
      truncated: size === FULL ? undefined : CUT_NOTICE,
    };
  }

  if (full) return reportOf(FULL);
  for (const size of SIZES) {
    const report = reportOf(size);
    if (jsonBytes(report) <= MAX_BYTES) return report;
  }
  return reportOf(SMALLEST);
}

function commonPart(
  investigation: Investigation,
  sections: Partial<Sections>,
  size: Size,
  precedents: readonly string[],
): DeviceStatus {
  const { device, evidence, findings, instruments } = investigation;
  const isCut = device.pvs.length > size.pvs;
  const shownFinding = (finding: Finding, index: number): Finding => ({
    ...finding,
    evidence: [...finding.evidence, ...(index === 0 ? precedents : [])].map((line) =>
      shorten(line, size.textLength),
    ),
  });
  return {
    verdict: verdictOf(evidence, findings, unseenParts(evidence, sections)),
    findings: findings.slice(0, size.findings).map(plainFinding).map(shownFinding),
    not_checked: notChecked(investigation, sections).map((line) => shorten(line, size.textLength)),
    candidates: device.candidates?.length ? device.candidates : undefined,
    device: deviceOf(investigation, size),
    live_pvs: shownSection(sections.live_pvs, size, (signals) => livePvsOf(signals, size.pvs)),
    pod: shownSection(sections.pod, size, (pod) => instruments.needs.iocs.summaryOf(pod)),
    generated_at: toIso(Date.now()),
    degraded_providers: Object.entries(sections).flatMap(([name, { status }]) =>
      status === 'ok' || status === 'skipped' ? [] : name,
    ),
    pvs_total: isCut ? device.pvs.length : null,
    note: isCut
      ? `Only ${size.pvs} of its ${device.pvs.length} PVs are listed, any in alarm first. get_device names them all.`
      : null,
  };
}

/** Each of these can hold the only sign of a fault, so a verdict of health says that it lacked them. */
function unseenParts(evidence: Evidence, { history, argocd }: Partial<Sections>): string[] {
  const unread = evidence.device.pvs.length - MAX_READ_PVS;
  const parts = [
    history && !history.data?.last && 'its history',
    !evidence.pod && 'its pod',
    argocd && argocd.status !== 'ok' && 'its deployment',
    !evidence.device.directories.includes('channelfinder') && 'a list of its PVs',
    unread > 0 && `${unread} of its PVs`,
  ];
  return parts.filter((part) => typeof part === 'string');
}

function shownSection<From, To>(
  section: Section<From | null> | undefined,
  size: Size,
  show: (data: From) => To,
): Section<To> {
  const shown = mapSection<From, To>(section ?? NOT_ASKED, show);
  return { ...shown, error: shown.error && shorten(shown.error, size.textLength) };
}

function passageFirst(passage: Doc | undefined, results: readonly Doc[]): readonly Doc[] {
  return passage
    ? [passage, ...results.filter(({ source_path }) => source_path !== passage.source_path)]
    : results;
}

function deviceOf(
  { device, evidence: { pod, application }, sections }: Investigation,
  size: Size,
): DeviceSummary {
  const summary = summaryOf(device);
  const properties = Object.entries(summary.properties).slice(0, size.properties);
  const signals = sections.live_pvs?.data;
  const isCut = summary.pv_names.length > size.pvs;
  return {
    ...summary,
    pod_name: pod?.name ?? summary.pod_name,
    namespace: pod?.namespace ?? summary.namespace,
    argocd_app: application?.name ?? summary.argocd_app,
    tags: summary.tags.slice(0, size.properties),
    properties: Object.fromEntries(properties.map(([key, value]) => [key, shorten(value, size.textLength)])),
    pv_names:
      isCut && signals
        ? livePvsOf(signals, size.pvs).map(({ name }) => name)
        : summary.pv_names.slice(0, size.pvs),
  };
}

function notChecked(
  { device, unseen, evidence, instruments }: Investigation,
  sections: Partial<Sections>,
): string[] {
  const blind: (readonly [what: string, why: string])[] = [
    ...device.gaps.map(({ directory, message }) => [directory, message] as const),
    ...Object.entries(sections).flatMap(([name, { error }]) => (error ? [[name, error] as const] : [])),
    ...unseen,
    ...(sections.logbook?.data?.notes ?? []).map((note) => ['logbook', note] as const),
    ...(sections.documentation?.data?.notes ?? []).map((note) => ['documentation', note] as const),
    ...evidence.absences.flatMap(({ name, state }) =>
      state === 'denied' ? [[name, 'No read access.'] as const] : [],
    ),
  ];
  if (instruments.needs.devices.directories.length === 0) {
    blind.unshift([
      'directory',
      'Neither ChannelFinder nor an inventory is configured, so only the usual PV names were tried.',
    ]);
  }
  if (device.pvs.length > MAX_READ_PVS)
    blind.push(['live_pvs', `Only the ${MAX_READ_PVS} most telling PVs were read.`]);
  return [...Map.groupBy(blind, ([, why]) => why.replace(/\d+ ms/, ''))].map(([, alike]) => {
    const subjects = alike.map(([what]) => what);
    return `${listed(subjects, 3)}: ${alike[0]?.[1]}`;
  });
}
