/**
 * Proof that a write was planned, confirmed and audited. Every provider method that changes
 * something demands one, and only the write pipeline may issue it (the linter enforces that).
 */
export interface WritePermit {
  /** The write's id in the audit log. */
  readonly id: string;
  /** Adds a line to this write's audit trail, and rejects if it could not be stored. */
  record(event: string, details: Record<string, unknown>): Promise<void>;
}

const issued = new WeakSet<WritePermit>();

export function issuePermit(permit: WritePermit): WritePermit {
  issued.add(permit);
  return permit;
}

export function assertPermit(permit: WritePermit | undefined): void {
  if (!permit || !issued.has(permit)) throw new Error('A write was attempted outside the write pipeline');
}
