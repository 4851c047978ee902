// All that the rules may look at. Undefined means "could not be seen"; null means "seen not to exist".
import type { ArchivingStatus } from '../../providers/archiver/types.js';
import type { Application } from '../../providers/argocd/types.js';
import type { PvDescription, PvFailure, PvReading, PvValue } from '../../providers/epics/types.js';
import type { ClusterEvent, ClusterNode, Pod, Workload } from '../../providers/kubernetes/types.js';
import type { FigureFinding } from '../cluster/figure-findings.js';
import type { Device, DevicePv, PvRole } from '../devices/types.js';
import type { Trend } from '../history/types.js';
import type { LogDigest } from './log-digest.js';

/** A PV's value and timestamp at one moment of our own clock. */
export interface Sighting extends Pick<PvReading, 'value' | 'timestamp'> {
  seenAt: number;
}

/** A PV that answered. */
export interface Reading
  extends PvReading,
    Sighting,
    Partial<Pick<PvDescription, 'writable' | 'precision' | 'warningLimits' | 'alarmLimits' | 'server'>> {
  role: PvRole;
  /** Record fields, such as `SCAN` or `HLS`, where the server has them. A menu is its label. */
  fields: Readonly<Record<string, PvValue>>;
  /** Later looks, taken only when one look cannot tell a ramp from a fault, or a slow clock from a stop. */
  later?: readonly Sighting[];
}

/** A PV that gave no value. */
export type Absence = PvFailure & DevicePv;

export interface Signals {
  readings: readonly Reading[];
  absences: readonly Absence[];
}

/** Another IOC, looked at to tell one IOC's fault from the network's. */
export interface Witness {
  ioc: string;
  answers: boolean;
}

export interface ClusterEvidence {
  now: number;
  /** The IOC's name, or else the pod's. */
  ioc?: string;
  /** Whether none of the PVs answers. Undefined when none was read. */
  isSilent?: boolean;
  pod?: Pod | null;
  workload?: Workload | null;
  application?: Application | null;
  node?: ClusterNode | null;
  events?: readonly ClusterEvent[];
  log?: LogDigest;
  previousLog?: LogDigest;
  initLog?: LogDigest;
  figures?: readonly FigureFinding[];
}

export interface Evidence extends ClusterEvidence, Signals {
  device: Device;
  /** The PV that the caller named, when it was not the device. */
  askedPv?: string;
  /** Whether every configured directory answered, and there is one. */
  directoriesAnswered: boolean;
  /** Whether a directory that might list the device failed, so that the device's PVs may not be known. */
  isDirectoryDown?: boolean;
  /** Whether Kubernetes is configured and gave no answer about the pod. */
  isKubernetesDown?: boolean;
  /** A setpoint that was written lately, and whose past the archiver failed to give. */
  untracedSetpoint?: string;
  /** True when this server never writes, so that it needs no write access. */
  isReadOnly: boolean;
  /** By PV name. */
  trends: ReadonlyMap<string, Trend>;
  /** For a survey of many devices, which reads no trends. */
  archiving?: ReadonlyMap<string, ArchivingStatus>;
  /** The primary PV in the hour before its timestamp, when that is older than its trend. */
  lastActiveTrend?: Trend;
  /** The primary PVs of other devices on the same IOC or, for an unlisted name, PVs with its prefix. */
  neighbours?: Signals;
  witnesses?: readonly Witness[];
  /** Per PV that several servers answer with different data, what each one gave. */
  duplicates?: readonly (readonly PvDescription[])[];
}
