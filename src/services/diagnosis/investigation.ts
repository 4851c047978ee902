// One diagnosis at work. Each lead is followed as soon as what it depends on is known, under the call's deadline.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Application } from '../../providers/argocd/types.js';
import type { Pod, PodLogLine } from '../../providers/kubernetes/types.js';
import type { IocRef } from '../cluster/types.js';
import type { ResolvedDevice } from '../devices/types.js';
import type { Trend } from '../history/types.js';
import type { DocumentationResult } from '../knowledge/types.js';
import type { LogbookEntry, LogbookMatches } from '../logbook/types.js';
import type { LogLine } from '../logs/types.js';
import type { FanOut, Section } from '../sections.js';
import type { Evidence, Signals } from './evidence.js';
import type { Instruments } from './instruments.js';
import type { LogDigest } from './log-digest.js';
import { iocRefOf } from './needs.js';
import type { DatedFinding } from './rules/rule.js';
import { findingsOf, isFault } from './verdict.js';

/** The report's sections, as they were read. */
export interface Sections {
  live_pvs: Section<Signals>;
  history: Section<Trend>;
  pod: Section<Pod | null>;
  pod_logs: Section<{ lines: PodLogLine[]; digest: LogDigest; fromLoki?: LogLine[] }>;
  argocd: Section<Application | null>;
  logbook: Section<LogbookMatches>;
  documentation: Section<DocumentationResult>;
}

export interface Lead {
  /** Asked again whenever something arrives, until it is true. Default: at once. */
  isDue?(investigation: Investigation): boolean;
  follow(investigation: Investigation): Promise<void>;
}

export class Investigation {
  readonly evidence: Evidence & { trends: Map<string, Trend> };
  readonly sections: Partial<Sections> = {};
  /** What could not be seen outside the sections, by what it is. */
  readonly unseen = new Map<string, string>();
  readonly ioc: IocRef | undefined;
  /** About the device or its IOC, from further back than the logbook section. */
  earlierEntries: readonly LogbookEntry[] = [];
  private judged: DatedFinding[] | undefined;

  constructor(
    readonly device: ResolvedDevice,
    readonly instruments: Instruments,
    readonly fanOut: FanOut,
  ) {
    const { devices, settings } = instruments.needs;
    // A name that no directory knows may still be an IOC's or a pod's.
    const mayBeAnIoc = device.directories.length === 0 && /^[\w.-]+$/.test(device.name);
    const listedIoc = iocRefOf(device);
    this.ioc = listedIoc ?? (mayBeAnIoc ? { name: device.name } : undefined);
    const wasNamed =
      device.matchedBy === 'pv' || device.matchedBy === 'nothing' || device.name === device.primaryPv;
    this.evidence = {
      now: Date.now(),
      device,
      ioc: listedIoc?.name,
      askedPv: wasNamed ? device.primaryPv : undefined,
      directoriesAnswered: devices.directories.length > 0 && device.gaps.length === 0,
      isDirectoryDown: device.gaps.some(({ directory }) => !device.directories.includes(directory)),
      isReadOnly: settings.ARGUS_READ_ONLY,
      readings: [],
      absences: [],
      trends: new Map(),
    };
  }

  /** What the evidence so far amounts to. */
  get findings(): DatedFinding[] {
    this.judged ??= findingsOf(this.evidence);
    return this.judged;
  }

  /** The longest list of logbook entries about the device that was read. */
  get entries(): readonly LogbookEntry[] {
    return this.earlierEntries.length > 0
      ? this.earlierEntries
      : (this.sections.logbook?.data?.entries ?? []);
  }

  get isTroubled(): boolean {
    return this.findings.some(isFault);
  }

  learn(facts: Partial<Omit<Evidence, 'trends'>> = {}): void {
    Object.assign(this.evidence, facts, { now: Date.now() });
    this.judged = undefined;
  }

  /**
   * Reads something that has no section of its own. A failure is noted, and gives undefined.
   * @param backend the name under which a timeout is remembered
   */
  async ask<Data>(what: string, backend: string, load: () => Promise<Data>): Promise<Data | undefined> {
    const { status, data, error } = await this.fanOut.section(backend, backend, load);
    if (status === 'ok') return data as Data;
    if (status !== 'unconfigured') this.unseen.set(what, error ?? status);
    return undefined;
  }

  /** Ends when no lead is running and none is due. */
  pursue(leads: readonly Lead[]): Promise<void> {
    const waiting = new Set(leads);
    let nextRound: Promise<void> | undefined;
    // Asking what is due runs all the rules, so answers that arrive together share one round.
    const joinNextRound = (): Promise<void> => (nextRound ??= nextTurn().then(followDue));
    const followDue = async (): Promise<void> => {
      nextRound = undefined;
      const due = [...waiting].filter((lead) => lead.isDue?.(this) ?? true);
      for (const lead of due) waiting.delete(lead);
      await Promise.all(due.map((lead) => lead.follow(this).then(joinNextRound)));
    };
    return followDue();
  }
}
