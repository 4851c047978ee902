// From text to the terms that are indexed and searched for. A PV name falls apart at its separators,
// so QF12 is found in SR:QF12:I, while QF1 stays another term.
import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';
import { unique } from '../../core/collections.js';

/** A word, with the number that a hyphen or underscore ties to it: QF-12 is QF12. */
const WORD = /([\p{L}\p{N}\p{M}]+)(?:(?<=\p{L})[-_](\d+)(?![\p{L}\p{N}]))?/gu;
/** A name that was typed or dictated with a space: "qf 12". */
const SPACED_NAME = /(?<![\p{L}\p{N}])(\p{L}+) (\d+)(?![\p{L}\p{N}])/gu;

const STOP_WORDS = new Set(
  `a about an and are as at be by can do does for from how i if in is it my of on or should that the this
   to was we what when where which who why with`
    .split(/\s+/)
    .map(stemmer),
);

interface Occurrence {
  term: string;
  offset: number;
}

let knownTerms: LRUCache<string, string> | undefined;

/** Stemming is most of the cost of indexing, and manuals repeat their words. */
function termOf(word: string): string {
  knownTerms ??= new LRUCache({ max: 20_000, memoMethod: normalized });
  return knownTerms.memo(word);
}

function normalized(word: string): string {
  const plain = word.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return /^[a-z]{3,30}$/.test(plain) ? stemmer(plain) : plain;
}

export function occurrencesIn(text: string): Occurrence[] {
  const occurrences: Occurrence[] = [];
  for (const { 1: word = '', 2: number, index: offset } of text.matchAll(WORD)) {
    const spellings = number ? [word + number, word, number] : [word];
    for (const spelling of spellings) occurrences.push({ term: termOf(spelling), offset });
  }
  return occurrences;
}

/** Writes "qf 12" as one name, if `isKnown` has heard of it. "page 12" stays as it is. */
export function joinNames(query: string, isKnown: (term: string) => boolean): string {
  return query.replace(SPACED_NAME, (spaced, word, number) =>
    isKnown(termOf(word + number)) ? word + number : spaced,
  );
}

export function queryTerms(query: string): string[] {
  const words = [...query.matchAll(WORD)];
  const terms = unique(words.map(([, word = '', number = '']) => termOf(word + number)));
  const telling = terms.filter((term) => !STOP_WORDS.has(term));
  return telling.length > 0 ? telling : terms;
}
