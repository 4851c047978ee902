import { listed } from '../../core/text.js';

/** How many changes, PVs or supplies a preview names. */
export const PREVIEWED = 40;

/** A line of a preview, or none if there is nothing to list. */
export function section(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? [`${heading} (${items.length}): ${listed(items, PREVIEWED)}.`] : [];
}
