/** A first-in, first-out list. An array's own `shift` takes time in proportion to a long array's length. */
export class Line<Item> {
  private items: Item[] = [];
  private head = 0;

  get first(): Item | undefined {
    return this.items[this.head];
  }

  push(item: Item): void {
    this.items.push(item);
  }

  shift(): Item | undefined {
    const { first } = this;
    if (++this.head * 2 < this.items.length) return first;
    this.items = this.items.slice(this.head);
    this.head = 0;
    return first;
  }
}
