// Ranks things by plain words: "the first quad in the linac".
import { distance } from 'fastest-levenshtein';
import { addUnder } from '../../core/collections.js';
import { inSlices } from '../../core/slices.js';
import { isNumber, spokenTokensOf, tokensOf, withoutLeadingZeros } from './spelling.js';
import { createVocabulary } from './vocabulary.js';

const MAX_WORDS = 16;
const MAX_SPOKEN_DIGITS = 6;
/** "The third" is counted among at most this many of the best matches. */
const MAX_COUNTED = 10_000;
const FILLERS = new Set(
  `a an the of in on at for to and or with from is are all any what which how much please show me find list
  device devices pv pvs`.split(/\s+/),
);
const ORDINALS = `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);
/** "3rd", "third", "twenty-third" or "last". */
const ORDINAL = new RegExp(
  `\\b(?:(\\d+)(?:st|nd|rd|th)|(?:([a-z]+ty)[ -])?(${ORDINALS.join('|')})|last)\\b`,
  'i',
);
const CAMEL_CASE_HUMP = /(?<=[a-z]{2})(?=[A-Z])/g;
const WEIGHTS = { same: 1, concept: 0.9, start: 0.6, typo: 0.5, abbreviation: 0.4 };
/** One word more outweighs all else; then a number beside its word; then the `WEIGHTS` of the words. */
const WORD_SCORE = 10_000;
const NUMBERED_SCORE = 100;

/** A word, or a word with the number that follows it: "quad 3" fits QF3 better than a quad in sector 3. */
interface Phrase {
  word: string;
  number?: string;
}

interface Question {
  phrases: Phrase[];
  /** From 1, or -1 for "last". */
  ordinal?: number;
}

/** @param isKnown tells whether a number occurs in any name */
export function parseQuestion(text: string, isKnown: (number: string) => boolean): Question {
  const tokens = withKnownNumbersJoined(spokenTokensOf(text.replace(ORDINAL, ' ')), isKnown);
  // Letters that are said one by one make one word.
  const words = tokens
    .join(' ')
    .replace(/(?<=\b[a-z]) (?=[a-z]\b)/g, '')
    .split(' ');
  const phrases: Phrase[] = [];
  for (const [index, word] of words.slice(0, MAX_WORDS).entries()) {
    if (!word || FILLERS.has(word)) continue;
    const next = words[index + 1] ?? '';
    phrases.push({ word: withoutLeadingZeros(word) });
    if (isNumber(next)) phrases.push({ word, number: withoutLeadingZeros(next) });
  }
  return { phrases, ordinal: ordinalIn(text) };
}

function ordinalIn(text: string): number | undefined {
  const [found, digits, tens = '', word] = ORDINAL.exec(text) ?? [];
  if (!found) return undefined;
  if (!word) return digits ? Number(digits) : -1;
  return (Number(spokenTokensOf(tens)[0]) || 0) + ORDINALS.indexOf(word.toLowerCase()) + 1;
}

/** "one oh two" is 102 if a name has that number, while "LI22 401" stays two numbers. */
function withKnownNumbersJoined(tokens: readonly string[], isKnown: (number: string) => boolean): string[] {
  const isKnownNumber = (text: string): boolean => /^\d+$/.test(text) && isKnown(withoutLeadingZeros(text));
  const joined: string[] = [];
  for (let start = 0; start < tokens.length;) {
    const between = (end: number): string => tokens.slice(start, end).join('');
    let end = Math.min(start + MAX_SPOKEN_DIGITS, tokens.length);
    while (end > start + 1 && !isKnownNumber(between(end))) end--;
    joined.push(between(end));
    start = end;
  }
  return joined;
}

/** Which of a numbered list of texts hold which words. */
export class WordIndex {
  private readonly vocabulary = createVocabulary();
  private readonly holders = new Map<string, number[]>();
  /** Every word that is known, with the terms under which a text that has it is filed. */
  private readonly words = new Map<string, string[]>();

  private constructor(private readonly size: number) {}

  static async of(texts: readonly string[]): Promise<WordIndex> {
    const index = new WordIndex(texts.length);
    await inSlices(texts, (text, position) => addUnder(index.holders, index.termsOf(text), position));
    return index;
  }

  has(number: string): boolean {
    return this.holders.has(number);
  }

  /** How well each text fits the phrase, from 0 to 1. */
  weights({ word, number = '' }: Phrase): Float32Array {
    const weights = new Float32Array(this.size);
    for (const [term, weight] of this.alternatives(word)) {
      for (const holder of this.holders.get(term + number) ?? []) {
        weights[holder] = Math.max(weights[holder] ?? 0, weight);
      }
    }
    return weights;
  }

  private termsOf(text: string): string[] {
    const terms: string[] = [];
    for (const line of text.split('\n')) {
      let ofLastWord: string[] = [];
      for (const token of tokensOf(line.replace(CAMEL_CASE_HUMP, ' '))) {
        if (isNumber(token)) {
          const number = withoutLeadingZeros(token);
          terms.push(number, ...ofLastWord.map((term) => term + number));
          ofLastWord = [];
        } else {
          ofLastWord = this.words.getOrInsertComputed(token, () => [
            token,
            ...this.vocabulary.conceptsOf(token),
          ]);
          terms.push(...ofLastWord);
        }
      }
    }
    return terms;
  }

  private alternatives(word: string): [term: string, weight: number][] {
    if (isNumber(word)) return [[word, WEIGHTS.same]];
    const { meanings } = this.vocabulary;
    const termsFor = (known: string, weight: number): [string, number][] => [
      [known, weight],
      ...(meanings.get(known) ?? []).map((term): [string, number] => [term, weight * WEIGHTS.concept]),
    ];
    const forms = [word, word.replace(/(?<=..)s$/, ''), word.replace(/ies$/, 'y')];
    const known = forms.filter((form) => this.words.has(form) || meanings.has(form));
    const terms = known.flatMap((form) => termsFor(form, WEIGHTS.same));
    if (terms.some(([term]) => this.holders.has(term))) return terms;

    // No text has the word or a code for it, so the site may have a short form of its own.
    const abbreviations = [...this.words.keys()]
      .filter((other) => abbreviates(other, word))
      .map((other): [string, number] => [other, WEIGHTS.abbreviation]);
    if (known.length > 0) return abbreviations;

    const allowed = word.length < 4 ? 0 : Math.min(2, Math.floor(word.length / 3));
    const similar = [...this.words.keys(), ...meanings.keys()].flatMap((other) => {
      if (word.length > 1 && other.startsWith(word)) return termsFor(other, WEIGHTS.start);
      const isTypo = Math.abs(other.length - word.length) <= allowed && distance(word, other) <= allowed;
      return isTypo ? termsFor(other, WEIGHTS.typo) : [];
    });
    return [...similar, ...abbreviations];
  }
}

/** `shtr` for "shutter": three or more of the word's letters, in order and from its first. */
function abbreviates(short: string, word: string): boolean {
  if (short.length < 3 || short.length >= word.length || short[0] !== word[0]) return false;
  let found = 0;
  for (const letter of word) if (letter === short[found]) found++;
  return found === short.length;
}

export interface Ranking<Item> {
  /** Those that fit the most words, best first. */
  items: Item[];
  /** False when even they miss a word. */
  fitsAllWords: boolean;
}

/** @param weigher gives, for a phrase, how well the item at each position fits it */
export function rank<Item extends { name: string }>(
  items: readonly Item[],
  { phrases, ordinal }: Question,
  weigher: (phrase: Phrase) => Float32Array,
): Ranking<Item> {
  const scores = new Float64Array(items.length);
  for (const phrase of phrases) {
    const reward = phrase.number ? NUMBERED_SCORE : WORD_SCORE;
    weigher(phrase).forEach((weight, position) => {
      if (weight > 0) scores[position] = (scores[position] ?? 0) + reward + weight;
    });
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  const wordCount = phrases.filter(({ number }) => !number).length;
  const wordsMatched = Math.floor(best / WORD_SCORE);
  if (wordsMatched <= wordCount / 2) return { items: [], fitsAllWords: false };

  const floor = best - (best % NUMBERED_SCORE);
  const scored: { item: Item; score: number }[] = [];
  items.forEach((item, position) => {
    const score = scores[position] ?? 0;
    if (score >= floor) scored.push({ item, score });
  });
  const ranked = scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
  return {
    items: ordinal ? withOrdinalFirst(ranked, ordinal) : ranked,
    fitsAllWords: wordsMatched === wordCount,
  };
}

/** "The third quad" is the third along the line, or else the one numbered 3. */
function withOrdinalFirst<Item extends { name: string }>(items: readonly Item[], ordinal: number): Item[] {
  const inLine = items
    .slice(0, MAX_COUNTED)
    .map((item) => ({ item, number: Number(/(\d+)\D*$/.exec(item.name)?.[1] ?? 0) }))
    .sort((a, b) => a.number - b.number);
  const nth = inLine.at(ordinal > 0 ? ordinal - 1 : ordinal);
  const wanted = ordinal > 0 ? ordinal : nth?.number;
  const first = [nth ?? [], inLine.filter(({ number }) => number === wanted), inLine].flat();
  return [...new Set(first.map(({ item }) => item)), ...items.slice(MAX_COUNTED)];
}
