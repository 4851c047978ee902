/** Keeps the earliest and the latest items of a series of any length: how it began and how it stands. */
export class Ends<Item> {
  count = 0;
  private readonly earliest: Item[] = [];
  private readonly latest: Item[] = [];
  private readonly half: number;

  constructor(most: number) {
    this.half = Math.floor(most / 2);
  }

  add(item: Item): void {
    if (this.count < this.half) this.earliest.push(item);
    else this.latest[this.count % this.half] = item;
    this.count++;
  }

  items(): Item[] {
    const oldest = this.count % this.half;
    return [...this.earliest, ...this.latest.slice(oldest), ...this.latest.slice(0, oldest)];
  }
}

export function endsOf<Item>(items: readonly Item[], most: number): Item[] {
  const ends = new Ends<Item>(most);
  for (const item of items) ends.add(item);
  return ends.items();
}
