// An edit starts from what ARGUS showed. What was hidden or cut there must not be lost through it.
import { unique } from '../../core/collections.js';
import { invalid } from '../../core/errors.js';
import { REDACTED, redactText } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import { SHORTEST_EXCERPT } from './entries.js';

/** The edited text, with what each redaction marker stands for put back. */
export function withHiddenParts(field: string, edited: string, original: string): string {
  const shown = redactText(original);
  if (isExcerptOf(edited, shown)) {
    throw invalid(`${field} holds a copy of the entry that was cut at "…". Start from get_logbook_entry.`);
  }
  if (!edited.includes(REDACTED)) return edited;
  // Lines that were shown alike can be told apart only where the whole text is kept in one piece.
  const additions = shown === original ? [edited] : edited.split(shown);
  const restoreLine = lineRestorer(shown, original);
  const restored = additions.map((text) => text.replace(/[^\r\n]+/g, restoreLine)).join(original);

  // Each marker must have been replaced, by something that is still hidden in its new surroundings.
  const [restoredLines, nextShown] = [linesOf(restored), linesOf(redactText(restored))];
  const originalLines = new Set(linesOf(original));
  const isKept = (line: string, index: number): boolean =>
    nextShown[index] === line && (restoredLines[index] !== line || originalLines.has(line));
  const lost = linesOf(edited).find((line, index) => line.includes(REDACTED) && !isKept(line, index));
  if (lost === undefined) return restored;
  throw invalid(
    `${field} would lose or reveal what "${REDACTED}" hides, in the line "${shorten(lost, 80)}". Keep that line ` +
      'and its heading exactly as they were shown, write it without the marker, or edit the entry in Olog.',
  );
}

/** Gives the original of a line that was shown, unless different lines were shown alike. */
function lineRestorer(shown: string, original: string): (line: string) => string {
  const originalLines = linesOf(original);
  const positions = Map.groupBy(linesOf(shown).entries(), ([, line]) => line);
  const originalOf = new Map<string, string>();
  for (const [line, places] of positions) {
    const [only, ...others] = unique(places.map(([index]) => originalLines[index]));
    if (only !== undefined && others.length === 0) originalOf.set(line, only);
  }
  return (line) => originalOf.get(line) ?? line;
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

/** Whether `edited` follows the whole text for a good stretch, and then has an ellipsis where that goes on. */
function isExcerptOf(edited: string, whole: string): boolean {
  const start = edited.indexOf(whole.slice(0, SHORTEST_EXCERPT - 1));
  if (start < 0) return false;
  let length = 0;
  while (length < whole.length && edited[start + length] === whole[length]) length++;
  return length < whole.length && edited[start + length] === '…';
}
