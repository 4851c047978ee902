// Opens channels a few at a time, so that a server never has to hold all of a large read at once.
import { Line } from '../line.js';

/** An IOC is fastest while what it holds fits its processor's cache. */
const PER_ROUND = 48;

interface RoundHost<Item> {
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

  constructor(private readonly host: RoundHost<Item>) {}

  add(item: Item): void {
    this.waiting.push(item);
    this.startNext();
  }

  onEchoSent(): void {
    this.unansweredEchoes++;
  }

  onEchoReply(): void {
    this.unansweredEchoes = Math.max(0, this.unansweredEchoes - 1);
    this.startNext();
  }

  private startNext(): void {
    if (this.unansweredEchoes > 0 || !this.waiting.first) return;
    for (let opened = 0; opened < PER_ROUND; opened++) {
      const item = this.waiting.shift();
      if (!item) break;
      this.host.open(item);
    }
    this.host.sendEcho();
  }
}
