/** A PV name taken apart: `ca://QF12:CURRENT_SP.VAL$`. */
interface PvAddress {
  /** As spelled, so possibly an alias. */
  record: string;
  /** `VAL` when none is named. */
  field: string;
  hasFilter: boolean;
}

// A record's name may hold braces and brackets, so a filter counts only after the dot.
const WITH_FIELD = /^([^.]+)\.([A-Z][A-Z0-9]*)?\$?([[{].*)?$/s;
const STOP_RECORD = /[:_-](stop|abort)([_-]cmd)?$/i;

export function parsePvAddress(name: string): PvAddress {
  const bare = name.replace(/^(ca|pva):\/\//i, '');
  const [, record = bare, field = 'VAL', filter] = WITH_FIELD.exec(bare) ?? [];
  return { record, field, hasFilter: filter !== undefined };
}

/** Stopping a motor must never wait for a rate limit or a job. */
export function isStopCommand({ record, field }: PvAddress, value: unknown): boolean {
  if (field === 'SPMG') return value === 'Stop' || value === 'Pause';
  return field === 'STOP' || (field === 'VAL' && STOP_RECORD.test(record));
}
