// What the diagnosis service offers, and the results of its tools.
import type { ReadOptions } from '../../core/call.js';
import type { PvValue, Severity } from '../../providers/epics/types.js';
import type { ApplicationSummary, PodSummary } from '../cluster/types.js';
import type { DeviceSummary } from '../devices/summary.js';
import type { HistoryValue } from '../history/types.js';
import type { Doc } from '../knowledge/types.js';
import type { Entry } from '../logbook/types.js';
import type { LogLine } from '../logs/types.js';
import type { Section, SectionStatus } from '../sections.js';
import type { PresentedEvent } from './events.js';
import type { Finding, Health, Verdict } from './findings.js';

export interface LivePv {
  name: string;
  /** Null for a PV that did not answer, or was never processed. */
  value: PvValue;
  /** Of an enum. */
  index?: number;
  timestamp: string | null;
  severity: Severity | null;
  /** An alarm status name, or `disconnected`. */
  status: string;
  units: string | null;
  note?: string;
}

export interface HistorySummary {
  pv_name: string;
  units: string | null;
  binned: boolean;
  samples: {
    timestamp: string;
    value: HistoryValue;
    severity: Severity;
    min: number | null;
    max: number | null;
    count: number;
  }[];
  note?: string;
}

export interface DeviceStatus {
  verdict: Verdict;
  findings: Finding[];
  not_checked: string[];
  /** For a name that nothing knows: the nearest ones that are known. */
  candidates?: readonly string[];
  device: DeviceSummary;
  live_pvs: Section<LivePv[]>;
  pod: Section<PodSummary>;
  generated_at: string;
  degraded_providers: string[];
  /** These two are null unless only some of the PVs are listed. */
  pvs_total: number | null;
  note: string | null;
  /** What was left out to keep the report short. */
  truncated?: string;
}

export interface DeviceDiagnosis extends DeviceStatus {
  timeline: PresentedEvent[];
  history: Section<HistorySummary>;
  pod_logs: Section<string | LogLine[]>;
  argocd: Section<ApplicationSummary>;
  logbook: Section<Entry[]>;
  documentation: Section<Doc[]>;
}

/** Devices whose trouble has one cause. */
export interface FaultGroup
  extends Pick<Finding, 'cause' | 'severity' | 'confidence' | 'scope' | 'next_step'> {
  /** "14 devices down: Node k8s-3 is not ready." */
  message: string;
  device_count: number;
  /** The first few. */
  devices: string[];
  iocs: string[];
}

/** The state of many devices at once. */
export interface Overview {
  verdict: Verdict;
  /** Worst and widest first. */
  faults: FaultGroup[];
  not_checked: string[];
  device_count: number;
  devices_by_health: Record<Health, number>;
  truncated?: string;
}

export interface MachineSummary extends Overview {
  /** Null when neither Kubernetes nor a directory tells. */
  ioc_count: number | null;
  healthy_iocs: number | null;
  unhealthy_iocs: number | null;
  /** Logbook entries tagged `alarm` in the last day. Null when the logbook cannot be read. */
  recent_alarm_count: number | null;
}

export interface BeamlineStatus extends Overview {
  beamline: string;
  /** Those in trouble first. */
  devices: {
    device: string;
    health: Health;
    cause?: string;
    live_pvs: SectionStatus;
    pod: SectionStatus;
    degraded_providers: string[];
  }[];
}

interface DiagnosisOptions {
  timeoutMs?: number;
  /** Every section at its whole volume, instead of a report of at most 8 KB. */
  full?: boolean;
}

export interface Diagnosis {
  diagnose(device: string, options: DiagnosisOptions, read: ReadOptions): Promise<DeviceDiagnosis>;
  status(device: string, read: ReadOptions): Promise<DeviceStatus>;
  /** @param selector a zone, or a pattern of device or PV names */
  beamlineStatus(selector: string, offset: number, read: ReadOptions): Promise<BeamlineStatus>;
  /** Uses whichever backends answer, and says under `not_checked` which did not. */
  machineSummary(read: ReadOptions, namespace?: string): Promise<MachineSummary>;
}
