// MiniSearch's BM25, kept quick for words that occur in thousands of passages.
import MiniSearch, { type SearchResult } from 'minisearch';
import { occurrencesIn } from './terms.js';

/** A search costs in step with the matches that it looks at. Past this, its commonest words are left out. */
const MAX_MATCHES = 30_000;
/** MiniSearch builds a result for every passage that matches. So it is shown only this many, picked cheaply. */
const SHORTLIST_LENGTH = 500;

export interface Rankable {
  id: number;
  /** The file's name and the headings, which often name the device when the text does not. */
  context: string;
  text: string;
}

export class Ranking extends MiniSearch<Rankable> {
  constructor() {
    super({
      fields: ['words'],
      extractField: (entry, field) => (field === 'id' ? entry.id : `${entry.context}\n${entry.text}`),
      tokenize: (text) => occurrencesIn(text).map(({ term }) => term),
      processTerm: (term) => term,
      searchOptions: { tokenize: (terms) => terms.split(' ') },
    });
  }

  knows(term: string): boolean {
    return this.frequenciesOf(term).size > 0;
  }

  /** The terms that occur, rarest first, as far as they can be afforded. */
  worthScoring(terms: readonly string[]): string[] {
    const countOf = (term: string): number => this.frequenciesOf(term).size;
    const rarestFirst = terms.filter((term) => this.knows(term)).sort((a, b) => countOf(a) - countOf(b));
    const chosen: string[] = [];
    let matches = 0;
    for (const term of rarestFirst) {
      matches += countOf(term);
      if (chosen.length === 0 || matches <= MAX_MATCHES) chosen.push(term);
    }
    return chosen;
  }

  best(terms: readonly string[]): SearchResult[] {
    const shortlist = this.shortlist(terms);
    return this.search(terms.join(' '), { boostDocument: (id) => Number(shortlist.has(id)) });
  }

  /** The ids of the passages with the most and the rarest of the terms. */
  private shortlist(terms: readonly string[]): Set<number> {
    const weights = new Float32Array(this._nextId);
    const matching: number[] = [];
    for (const term of terms) {
      const frequencies = this.frequenciesOf(term);
      const rarity = Math.log(1 + this.documentCount / frequencies.size);
      frequencies.forEach((frequency, position) => {
        const weight = weights[position] ?? 0;
        if (weight === 0) matching.push(position);
        weights[position] = weight + (rarity * frequency) / (frequency + 1);
      });
    }
    matching.sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
    return new Set(matching.slice(0, SHORTLIST_LENGTH).map((position) => this._documentIds.get(position)));
  }

  /** How often the term occurs in each passage, by the passage's position in the index. */
  private frequenciesOf(term: string): ReadonlyMap<number, number> {
    return this._index.get(term)?.get(0) ?? new Map();
  }
}
