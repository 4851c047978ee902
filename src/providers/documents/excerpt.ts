import { redactedStart } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import { occurrencesIn, queryTerms } from './terms.js';
import { EXCERPT_LENGTH } from './types.js';

/** How far before the first match an excerpt may begin, in order to begin with a sentence. */
const LEAD_IN = 120;
/** Room for the last match itself. */
const TAIL = 40;
/** Text from outside may be a whole document. Only this much of it is looked through. */
const MAX_OUTSIDE_LENGTH = 20_000;

/** The part of a backend's text that best fits `query`. */
export function redactedExcerpt(text: string, query: string): string {
  return excerptOf(redactedStart(text, MAX_OUTSIDE_LENGTH), queryTerms(query));
}

/** The stretch of `passage` that holds the most of `terms`. Among equals, it favours the earlier terms. */
export function excerptOf(passage: string, terms: readonly string[]): string {
  const text = passage.replace(/\s+/g, ' ').trim();
  if (text.length <= EXCERPT_LENGTH) return text;
  const start = sentenceStart(text, bestOffset(text, terms));
  return shorten(start > 0 ? `…${text.slice(start)}` : text, EXCERPT_LENGTH);
}

function bestOffset(text: string, terms: readonly string[]): number {
  const weights = new Map(terms.map((term, rank) => [term, 1 + 1 / (rank + 1)]));
  const matches = occurrencesIn(text).filter(({ term }) => weights.has(term));
  const reach = EXCERPT_LENGTH - LEAD_IN - TAIL;
  let best = { offset: 0, weight: 0 };
  // Where each term next occurs. Going backwards, the earliest of equal stretches is met last.
  const nextOffsets = new Map<string, number>();
  for (const { term, offset } of matches.toReversed()) {
    nextOffsets.set(term, offset);
    let weight = 0;
    for (const [other, next] of nextOffsets) if (next < offset + reach) weight += weights.get(other) ?? 0;
    if (weight >= best.weight) best = { offset, weight };
  }
  return best.offset;
}

function sentenceStart(text: string, offset: number): number {
  if (offset <= LEAD_IN) return 0;
  const leadIn = text.slice(offset - LEAD_IN, offset);
  const boundary = leadIn.search(/(?<=[.!?]) /);
  const space = boundary >= 0 ? boundary : leadIn.indexOf(' ');
  return space >= 0 ? offset - LEAD_IN + space + 1 : offset;
}
