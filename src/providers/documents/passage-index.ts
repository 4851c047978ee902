// The passages of all manuals, and the search over them.
import { setImmediate as breathe } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { chunked, unique } from '../../core/collections.js';
import { redactText } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import { excerptOf } from './excerpt.js';
import type { Section } from './formats.js';
import { type Rankable, Ranking } from './ranking.js';
import { joinNames, queryTerms } from './terms.js';
import type { Passage } from './types.js';

const MAX_PASSAGES = 100_000;
const PASSAGE_LENGTH = 1000;
const MAX_HEADING_LENGTH = 120;
/** Where a long section is best cut: between paragraphs, else sentences, lines or words. */
const BREAKS = ['\n\n', '. ', '\n', ' '];
/** Searches are answered between batches. */
const BATCH_SIZE = 50;

interface Entry extends Rankable {
  source: string;
}

export class PassageIndex {
  private readonly ranking = new Ranking();
  private readonly entries = new Map<number, Entry>();
  private readonly byFile = new Map<string, Entry[]>();
  private readonly answers = new LRUCache<string, Passage[]>({ max: 500 });
  private lastId = 0;

  /** Makes `sections` all that is known of the file. With none, the file is forgotten. */
  async replace(path: string, sections: readonly Section[]): Promise<void> {
    const old = this.byFile.get(path) ?? [];
    const added = sections.flatMap((section) => this.entriesOf(path, section));
    if (this.entries.size - old.length + added.length > MAX_PASSAGES) {
      throw new Error(`the index is full, at ${MAX_PASSAGES} passages`);
    }
    await this.inBatches(old, (entry) => {
      this.ranking.remove(entry);
      this.entries.delete(entry.id);
    });
    await this.inBatches(added, (entry) => {
      this.ranking.add(entry);
      this.entries.set(entry.id, entry);
    });
    if (added.length > 0) this.byFile.set(path, added);
    else this.byFile.delete(path);
  }

  search(query: string, limit: number): Passage[] {
    const key = `${limit} ${query}`;
    const passages = this.answers.get(key) ?? this.rank(query, limit);
    this.answers.set(key, passages);
    return passages;
  }

  private rank(typed: string, limit: number): Passage[] {
    const query = joinNames(typed, (term) => this.ranking.knows(term));
    const asked = queryTerms(query);
    // One name alone, such as SR:QF12:I, must not find every passage that mentions SR.
    const numbered = /\s/.test(query) ? [] : asked.filter((term) => /\d/.test(term));
    const terms = unique([...this.ranking.worthScoring(numbered), ...this.ranking.worthScoring(asked)]);
    return this.ranking
      .best(terms)
      .filter((match) => numbered.length === 0 || numbered.some((term) => match.terms.includes(term)))
      .slice(0, limit)
      .flatMap(({ id, score }) => {
        const entry = this.entries.get(id);
        return entry ? { source: entry.source, excerpt: excerptOf(entry.text, terms), score } : [];
      });
  }

  private entriesOf(path: string, { headings, page, text }: Section): Entry[] {
    const trail = headings.map((heading) => shorten(redactText(heading), MAX_HEADING_LENGTH)).join(' > ');
    const place = page ? `page ${page}` : trail;
    const source = place ? `${path} (${place})` : path;
    const context = `${path.replace(/\.\w+$/, '')}\n${trail}`;
    // Redacted while whole: a cut could part a secret from the word that gives it away.
    return passagesOf(redactText(text)).map((part) => ({ id: ++this.lastId, source, context, text: part }));
  }

  private async inBatches(entries: readonly Entry[], change: (entry: Entry) => void): Promise<void> {
    for (const batch of chunked(entries, BATCH_SIZE)) {
      batch.forEach(change);
      this.answers.clear();
      await breathe();
    }
  }
}

function passagesOf(text: string): string[] {
  const passages: string[] = [];
  for (let start = 0; start < text.length; ) {
    const ahead = text.slice(start, start + PASSAGE_LENGTH);
    const breaks = ahead.length < PASSAGE_LENGTH ? [] : BREAKS.map((mark) => ahead.lastIndexOf(mark) + 1);
    const length = breaks.find((position) => position > PASSAGE_LENGTH / 3) ?? ahead.length;
    passages.push(ahead.slice(0, length).trim());
    start += length;
  }
  return passages.filter(Boolean);
}
