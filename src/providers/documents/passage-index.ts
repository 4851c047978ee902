// The passages of all manuals, and the search over them.
import { redactedStart, redactText } from '../../core/redaction.js';
import { inSlices } from '../../core/slices.js';
import { excerptOf } from './excerpt.js';
import type { Section } from './formats.js';
import { Ranking } from './ranking.js';
import { joinNames, occurrencesIn, queryTerms } from './terms.js';
import type { Passage } from './types.js';

const MAX_PASSAGES = 100_000;
const PASSAGE_LENGTH = 1000;
const MAX_HEADING_LENGTH = 120;
/** Where a long section is best cut: between paragraphs, else sentences, lines or words. */
const BREAKS = ['\n\n', '. ', '\n', ' '];

interface Entry {
  source: string;
  /** The file's name and the headings, which often name the device when the text does not. */
  context: string;
  text: string;
}

export class PassageIndex {
  private readonly ranking = new Ranking();
  private readonly bySlot = new Map<number, Entry>();
  private readonly slotsByFile = new Map<string, number[]>();

  /** Makes `sections` all that is known of the file. With none, the file is forgotten. */
  async replace(path: string, sections: readonly Section[]): Promise<void> {
    const oldSlots = this.slotsByFile.get(path) ?? [];
    const entries = sections.flatMap((section) => entriesOf(path, section));
    if (this.ranking.size - oldSlots.length + entries.length > MAX_PASSAGES) {
      throw new Error(`the index is full, at ${MAX_PASSAGES} passages`);
    }
    const slots: number[] = [];
    await inSlices(oldSlots, (slot) => {
      const entry = this.bySlot.get(slot);
      if (entry) this.ranking.remove(slot, termsOf(entry));
      this.bySlot.delete(slot);
    });
    await inSlices(entries, (entry) => {
      const slot = this.ranking.add(termsOf(entry));
      this.bySlot.set(slot, entry);
      slots.push(slot);
    });
    if (slots.length > 0) this.slotsByFile.set(path, slots);
    else this.slotsByFile.delete(path);
  }

  search(typed: string, limit: number): Passage[] {
    const { ranking } = this;
    const query = joinNames(typed, (term) => ranking.countOf(term) > 0);
    const rarestFirst = queryTerms(query).sort((a, b) => ranking.countOf(a) - ranking.countOf(b));
    // One name alone, such as SR:QF12:I, must not find every passage that mentions SR.
    const required = /\s/.test(query) ? [] : rarestFirst.filter((term) => /\d/.test(term));
    return ranking.best(rarestFirst, required, limit).flatMap(({ slot, score }) => {
      const entry = this.bySlot.get(slot);
      return entry ? { source: entry.source, excerpt: excerptOf(entry.text, rarestFirst), score } : [];
    });
  }
}

function termsOf({ context, text }: Entry): string[] {
  return occurrencesIn(`${context}\n${text}`).map(({ term }) => term);
}

function entriesOf(path: string, { headings, page, text }: Section): Entry[] {
  const trail = headings.map((heading) => redactedStart(heading, MAX_HEADING_LENGTH)).join(' > ');
  const place = page ? `page ${page}` : trail;
  const source = place ? `${path} (${place})` : path;
  const context = `${path.replace(/\.\w+$/, '')}\n${trail}`;
  // Redacted while whole, and below its heading: either may hold the word that gives a secret away.
  const redacted = redactText(`${headings.at(-1) ?? ''}:\n${text}`);
  return passagesOf(redacted.slice(redacted.indexOf('\n') + 1)).map((part) => ({
    source,
    context,
    text: part,
  }));
}

function passagesOf(text: string): string[] {
  const passages: string[] = [];
  for (let start = 0; start < text.length;) {
    const ahead = text.slice(start, start + PASSAGE_LENGTH);
    const breaks = ahead.length < PASSAGE_LENGTH ? [] : BREAKS.map((mark) => ahead.lastIndexOf(mark) + 1);
    const length = breaks.find((position) => position > PASSAGE_LENGTH / 3) ?? ahead.length;
    passages.push(ahead.slice(0, length).trim());
    start += length;
  }
  return passages.filter(Boolean);
}
