// What the cluster tools' results share: findings, the deadline, and the account of what could be read.
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError, failureOf } from '../../core/errors.js';
import { SECOND, spokenDuration } from '../../core/time.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import { KUBERNETES } from '../../providers/kubernetes/types.js';
import { FINDING_SEVERITIES, type Finding } from '../diagnosis/findings.js';

const ALL_ROUNDS_MS = 10 * SECOND;

/** A finding of the diagnosis rules, or a plainer one without a `cause`. */
export type ClusterFinding = Pick<Finding, 'severity' | 'message'> & Partial<Finding> & { source?: string };

export function worstFirst(findings: readonly ClusterFinding[]): ClusterFinding[] {
  return findings.toSorted(
    (a, b) => FINDING_SEVERITIES.indexOf(a.severity) - FINDING_SEVERITIES.indexOf(b.severity),
  );
}

export function notFound(message: string): BackendError {
  return new BackendError(KUBERNETES, 'resource_not_found', message);
}

/** Gives all of a call's rounds of requests one deadline. */
export function withDeadline(read: ReadOptions): ReadOptions {
  return { ...read, endsAt: performance.now() + ALL_ROUNDS_MS };
}

/** Reads the parts of one result. A part that fails or misses the deadline is left out, and `sources` says why. */
export class Parts {
  readonly sources: Record<string, string> = {};

  constructor(private readonly options: ReadOptions) {}

  /** @param reserveMs how much of the call's time must be left for the reads that follow */
  async read<T>(part: string, work: Promise<T>, reserveMs = 0): Promise<T | undefined> {
    // Set first, so that the keys keep their order whichever answer comes first.
    this.sources[part] = 'ok';
    const { signal, endsAt } = this.options;
    try {
      if (endsAt === undefined) return await work;
      const waitMs = Math.max(0, endsAt - reserveMs - performance.now());
      const answer = await within(waitMs, work);
      if (answer !== TIMED_OUT) return answer;
      this.sources[part] = `timeout: No answer within ${spokenDuration(waitMs)}.`;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof ArgusError)) throw error;
      this.sources[part] = `${failureOf(error)}: ${error.message}`;
    }
    return undefined;
  }

  /** Whether the part's backend answered, if only to say that there is no such thing. */
  wasRead(part: string): boolean {
    return this.sources[part] === 'ok';
  }

  skip(part: string, reason: string): undefined {
    this.sources[part] = `skipped: ${reason}`;
    return undefined;
  }
}
