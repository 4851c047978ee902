// Finds devices by another spelling of their names, or by a name that is nearly right.
import { distance } from 'fastest-levenshtein';
import { addUnder, unique } from '../../core/collections.js';
import { inSlices } from '../../core/slices.js';
import { numericKey, spokenTokensOf, tokensOf, withNumbersJoined } from './spelling.js';
import type { Device } from './types.js';

const MAX_EDITS = 3;
/** Where names are numbered, every neighbour is one edit away. These likelier slips must count for less. */
const SLIPS = { otherZeros: 0.1, swap: 0.5, wrongLetter: 0.7, missingOrExtraLetter: 0.6 };

interface Near<Item> {
  device: Item;
  /** Roughly the number of wrong characters. */
  edits: number;
}

export class NameIndex<Item extends Device> {
  /** By letters and digits alone. */
  private readonly byCharacters = new Map<string, Item[]>();
  private readonly byNumbers = new Map<string, Item[]>();

  static async of<Item extends Device>(devices: readonly Item[]): Promise<NameIndex<Item>> {
    const index = new NameIndex<Item>();
    await inSlices(devices, (device) => {
      const spellings = spellingsOf(device)
        .map(tokensOf)
        .filter((tokens) => tokens.length > 0);
      const characters = spellings.map((tokens) => tokens.join(''));
      addUnder(index.byCharacters, characters, device);
      addUnder(index.byNumbers, spellings.map(numericKey), device);
    });
    return index;
  }

  /** The devices whose name differs from `text` only in spacing, case, punctuation or how numbers are spelled. */
  fitting(text: string): Item[] {
    const spoken = spokenTokensOf(text);
    const same = [tokensOf(text), spoken].flatMap((tokens) => this.byCharacters.get(tokens.join('')) ?? []);
    // Nobody says the zeros of BPM03, but in one typed word a missing zero may be a typo.
    return unique(same.length > 0 || !/\s/.test(text) ? same : this.withSameNumbers(spoken));
  }

  /** Nearest first. */
  near(text: string): Near<Item>[] {
    const spoken = spokenTokensOf(text);
    const typed = spoken.join('');
    const allowed = Math.min(MAX_EDITS, Math.ceil(typed.length / 3));
    const near = this.withSameNumbers(spoken).map((device) => ({ device, edits: SLIPS.otherZeros }));
    for (const [key, devices] of this.byCharacters) {
      if (Math.abs(key.length - typed.length) > allowed) continue;
      const edits = distance(typed, key);
      if (edits > Math.max(allowed, 2)) continue;
      const weighed = weigh(edits, typed, key);
      if (weighed <= allowed) for (const device of devices) near.push({ device, edits: weighed });
    }
    return near.sort((a, b) => a.edits - b.edits);
  }

  private withSameNumbers(tokens: readonly string[]): Item[] {
    return [tokens, withNumbersJoined(tokens)].flatMap((one) => this.byNumbers.get(numericKey(one)) ?? []);
  }
}

/** Its names, and each end of its prefix: `MAG:QF12` as well as `LINAC:MAG:QF12`. */
function spellingsOf({ name, aliases, prefix, podName }: Device): string[] {
  const ends = [...endsOf(name), ...endsOf(prefix ?? name)].filter((end) => /\p{L}/u.test(end));
  return unique([name, ...aliases, ...ends, podName ?? name]);
}

function endsOf(text: string): string[] {
  return text.split(':').map((_segment, start, segments) => segments.slice(start).join(':'));
}

/** The number of edits, with one of them counted as a slip if it is one. */
function weigh(edits: number, typed: string, key: string): number {
  if (edits > 2) return edits;
  const at = [...key].findIndex((character, index) => character !== typed[index]);
  const swapped = typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2);
  if (at >= 0 && swapped === key) return SLIPS.swap;
  const digitsOf = (text: string): string => text.replace(/\D/g, '');
  if (digitsOf(typed) !== digitsOf(key)) return edits;
  return edits - 1 + (typed.length === key.length ? SLIPS.wrongLetter : SLIPS.missingOrExtraLetter);
}
