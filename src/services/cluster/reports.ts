// What the cluster tools' results share: findings, and the account of what could be read.
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, failureOf } from '../../core/errors.js';
import { FINDING_SEVERITIES, type Finding } from '../diagnosis/findings.js';

/** A diagnosis finding, or one that has no `cause` among those. */
export type ClusterFinding = Pick<Finding, 'severity' | 'message'> & Partial<Finding> & { source?: string };

export function worstFirst(findings: readonly ClusterFinding[]): ClusterFinding[] {
  return findings.toSorted(
    (a, b) => FINDING_SEVERITIES.indexOf(a.severity) - FINDING_SEVERITIES.indexOf(b.severity),
  );
}

/** Reads the parts of one result. A part that fails is left out, and `sources` says why. */
export class Parts {
  readonly sources: Record<string, string> = {};

  constructor(private readonly options: ReadOptions) {}

  async read<T>(part: string, work: Promise<T>): Promise<T | undefined> {
    // Set first, so that the keys keep their order whichever answer comes first.
    this.sources[part] = 'ok';
    try {
      return await work;
    } catch (error) {
      this.options.signal?.throwIfAborted();
      if (!(error instanceof ArgusError)) throw error;
      this.sources[part] = `${failureOf(error)}: ${error.message}`;
      return undefined;
    }
  }

  skip(part: string, reason: string): undefined {
    this.sources[part] = `skipped: ${reason}`;
    return undefined;
  }
}
