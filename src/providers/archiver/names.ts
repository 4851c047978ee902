import { chunked } from '../../core/collections.js';

/** Tomcat refuses a request whose line and headers exceed 8 KB. */
const MAX_QUERY_LENGTH = 5000;

export const UNUSABLE_NAME =
  'The archiver reads spaces, commas, parentheses and wildcards as its own syntax. Give one exact PV name.';

export function isUsableName(pv: string): boolean {
  return !/[\s,()*?]/.test(pv);
}

/** The name under which the archiver keeps a PV. */
export function archivedName(pv: string): string {
  return pv.replace(/^(?:ca|pva):\/\//, '').replace(/\.VAL$/, '');
}

/** Groups of names that each fit one address as a comma list. */
export function nameBatches(pvs: readonly string[]): string[][] {
  const longest = pvs.reduce((length, pv) => Math.max(length, encodeURIComponent(`${pv},`).length), 1);
  return chunked(pvs, Math.ceil(MAX_QUERY_LENGTH / longest));
}
