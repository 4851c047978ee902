// BM25. Search libraries build an object for every match, which is too slow for a word in 10,000 passages.

/** BM25's k1 and b: how soon a repeated term stops counting, and how much a long passage is held back. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

interface Ranked {
  slot: number;
  score: number;
}

/** Passages are known by their slot, a small number that is used again after a removal. */
export class Ranking {
  /** For each term, how often it occurs in each slot. */
  private readonly frequencies = new Map<string, Map<number, number>>();
  private readonly lengths: number[] = [];
  private readonly freeSlots: number[] = [];
  private totalLength = 0;

  get size(): number {
    return this.lengths.length - this.freeSlots.length;
  }

  add(terms: readonly string[]): number {
    const slot = this.freeSlots.pop() ?? this.lengths.length;
    this.lengths[slot] = terms.length;
    this.totalLength += terms.length;
    for (const term of terms) {
      const bySlot = this.frequencies.get(term);
      if (bySlot) bySlot.set(slot, (bySlot.get(slot) ?? 0) + 1);
      else this.frequencies.set(term, new Map([[slot, 1]]));
    }
    return slot;
  }

  /** @param terms those that it was added with */
  remove(slot: number, terms: readonly string[]): void {
    this.freeSlots.push(slot);
    this.totalLength -= terms.length;
    for (const term of terms) {
      const bySlot = this.frequencies.get(term);
      if (bySlot?.delete(slot) && bySlot.size === 0) this.frequencies.delete(term);
    }
  }

  /** The number of passages that have the term. */
  countOf(term: string): number {
    return this.frequencies.get(term)?.size ?? 0;
  }

  /** Best first. Where `required` has terms, a passage needs one of them. */
  best(terms: readonly string[], required: readonly string[], limit: number): Ranked[] {
    const hasRequired = (slot: number): boolean =>
      required.length === 0 || required.some((term) => this.frequencies.get(term)?.has(slot));
    const best: Ranked[] = [];
    this.scoresFor(terms).forEach((score, slot) => {
      if (score <= (best[limit - 1]?.score ?? 0) || !hasRequired(slot)) return;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { slot, score });
      best.splice(limit);
    });
    return best;
  }

  private scoresFor(terms: readonly string[]): Float64Array {
    const scores = new Float64Array(this.lengths.length);
    const meanLength = this.totalLength / this.size;
    for (const term of terms) {
      const count = this.countOf(term);
      const rarity = Math.log(1 + (this.size - count + 0.5) / (count + 0.5));
      this.frequencies.get(term)?.forEach((frequency, slot) => {
        const lengthFactor = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (this.lengths[slot] ?? 0)) / meanLength;
        const weight = (frequency * (SATURATION + 1)) / (frequency + SATURATION * lengthFactor);
        scores[slot] = (scores[slot] ?? 0) + rarity * weight;
      });
    }
    return scores;
  }
}
