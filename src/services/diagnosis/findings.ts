// What a diagnosis concludes. Rules make findings; everything else gathers evidence or presents them.

/** From the widest and most basic fault to the most local: the order in which findings are reported. */
export const CAUSES = [
  'node_down',
  'ioc_stopped',
  'ioc_out_of_memory',
  'hardware_unreachable_at_boot',
  'ioc_cannot_start',
  'ioc_crash_loop',
  'ioc_hung',
  'ioc_partial_boot',
  'deployment_change',
  'unknown_pv',
  'network_path',
  'ioc_not_answering',
  'duplicate_pv',
  'link_down',
  'device_silent',
  'garbled_reply',
  'interlock',
  'settings_lost_at_restart',
  'motor_blocked',
  'write_blocked',
  'clock_skew',
  'frozen_reading',
  'not_following',
  'limit_alarm',
  'archiver_not_recording',
] as const;

export type Cause = (typeof CAUSES)[number];

export const FINDING_SEVERITIES = ['critical', 'warning', 'info'] as const;
export type FindingSeverity = (typeof FINDING_SEVERITIES)[number];
export type Confidence = 'high' | 'medium' | 'low';
type Scope = 'pv' | 'device' | 'ioc' | 'node' | 'network';
export type Health = 'healthy' | 'degraded' | 'down' | 'stopped' | 'unknown';

export interface Finding {
  cause: Cause;
  severity: FindingSeverity;
  confidence: Confidence;
  scope: Scope;
  /** One sentence, fit to be spoken. */
  message: string;
  evidence: string[];
  next_step: string;
}

export interface Verdict {
  health: Health;
  summary: string;
}

export type EventKind =
  | 'setpoint'
  | 'state'
  | 'reading'
  | 'alarm'
  | 'alarm_cleared'
  | 'disconnect'
  | 'reconnect'
  | 'restart'
  | 'pod'
  | 'node'
  | 'sync'
  | 'commit'
  | 'logbook'
  | 'write';

/** One thing that happened. */
export interface TimelineEvent {
  /** Unix milliseconds, by the clock of `source`. The archiver's times are the IOC's own. */
  time: number;
  source: 'epics' | 'archiver' | 'kubernetes' | 'argocd' | 'git' | 'logbook' | 'alarm_logger' | 'argus';
  kind: EventKind;
  /** The PV, pod, node, application or entry. */
  subject: string;
  /** A whole statement that names the subject. */
  message: string;
}
