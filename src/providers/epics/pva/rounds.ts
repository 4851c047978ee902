// Opens channels a few at a time, so that a server never has to hold all of a large read at once.
import { Line } from '../line.js';

/** An IOC is fastest while what it holds fits its processor's cache. */
const PER_ROUND = { least: 24, most: 512 };
/** A distant server gets larger rounds, or nearly all of the time would be spent on the way. */
const PER_MS_OF_ROUND_TRIP = 12;

interface RoundHost<Item> {
  isWanted(item: Item): boolean;
  open(item: Item): void;
  sendEcho(): void;
}

/**
 * A round ends with an echo. Its reply shows that the server has read the round, even if it never
 * answers for some of the channels, as a gateway may.
 */
export class Rounds<Item> {
  private readonly waiting = new Line<Item>();
  private unansweredEchoes = 0;
  private echoSentAt = 0;
  /** The quickest echo so far. */
  private roundTripMs = Infinity;
  private perRound = PER_ROUND.least;

  constructor(private readonly host: RoundHost<Item>) {}

  add(item: Item): void {
    this.waiting.push(item);
    this.startNext();
  }

  onEchoSent(): void {
    if (this.unansweredEchoes++ === 0) this.echoSentAt = performance.now();
  }

  onEchoReply(): void {
    this.unansweredEchoes = Math.max(0, this.unansweredEchoes - 1);
    this.roundTripMs = Math.min(this.roundTripMs, performance.now() - this.echoSentAt);
    // It grows by steps, because the first echo also waits for the channels that are kept.
    const fitting = Math.min(this.roundTripMs * PER_MS_OF_ROUND_TRIP, 2 * this.perRound, PER_ROUND.most);
    this.perRound = Math.max(PER_ROUND.least, fitting);
    this.startNext();
  }

  private startNext(): void {
    if (this.unansweredEchoes > 0 || !this.waiting.first) return;
    for (let opened = 0; opened < this.perRound;) {
      const item = this.waiting.shift();
      if (!item) break;
      if (!this.host.isWanted(item)) continue;
      this.host.open(item);
      opened++;
    }
    this.host.sendEcho();
  }
}
