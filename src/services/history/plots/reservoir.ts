const SIZE = 50_000;
const MODULUS = 2 ** 31 - 1;
const MULTIPLIER = 48_271;

/** A fair draw from a stream of numbers: all of them while they fit. The same stream gives the same draw. */
export class Reservoir {
  private readonly values: number[] = [];
  private seen = 0;
  private random = 1;

  add(value: number): void {
    // Every nth sample would not do: it could fall in step with a periodic signal.
    this.random = (this.random * MULTIPLIER) % MODULUS;
    const place = this.seen < SIZE ? this.seen : this.random % (this.seen + 1);
    if (place < SIZE) this.values[place] = value;
    this.seen++;
  }

  sorted(): number[] {
    return Array.from(Float64Array.from(this.values).sort());
  }
}
