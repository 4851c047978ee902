// Which names to search for next. New names go first, and each unanswered one returns at growing intervals.
import type { SearchedName } from './dialect.js';
import { Line } from './line.js';

/** The pause before each attempt. The last one repeats, and bounds the time to notice an IOC's return. */
const PAUSES_MS = [0, 30, 60, 120, 240, 400];
/** Where a name starts that was found and lost again, so that a faulty server causes no tight loop. */
const ATTEMPT_AFTER_LOSS = 3;

export interface Seeker extends SearchedName {
  /** Searches stop when nobody waits. A late reply is still taken. */
  readonly isWanted: boolean;
}

interface Search<Who extends Seeker> {
  readonly seeker: Who;
  attempt: number;
  dueAt: number;
  /** Infinity until it is sent. */
  firstSentAt: number;
  /** The number of the datagram that last carried it. */
  datagram: number;
  isQueued: boolean;
}

export class SearchQueue<Who extends Seeker> {
  private readonly searches = new Map<number, Search<Who>>();
  /** All that wait in one line have the same pause, so its first is due first. */
  private readonly lines = PAUSES_MS.map(() => new Line<Search<Who>>());

  get(id: number): Search<Who> | undefined {
    return this.searches.get(id);
  }

  /** Starts the search over, unless it has only just begun. */
  add(seeker: Who, now: number, afterLoss: boolean): void {
    const running = this.searches.get(seeker.id);
    if (running?.isQueued && running.attempt <= 1) return;
    if (running) running.isQueued = false;
    const search = { seeker, attempt: 0, dueAt: now, firstSentAt: Infinity, datagram: 0, isQueued: true };
    this.searches.set(seeker.id, search);
    this.enqueue(search, afterLoss ? ATTEMPT_AFTER_LOSS : 0, now);
  }

  remove(id: number): void {
    const search = this.searches.get(id);
    if (!search) return;
    search.isQueued = false;
    this.searches.delete(id);
  }

  /** Infinity when nothing is sought. */
  get nextDueAt(): number {
    return Math.min(...this.lines.map((line) => this.firstWanted(line)?.dueAt ?? Infinity));
  }

  /** Takes the due searches that fit in one datagram, and queues their next attempts. */
  takeDue(now: number, room: number, sizeOf: (nameBytes: number) => number): Search<Who>[] {
    const taken: Search<Who>[] = [];
    for (const line of this.lines) {
      for (
        let search = this.firstWanted(line);
        search && search.dueAt <= now;
        search = this.firstWanted(line)
      ) {
        room -= sizeOf(search.seeker.nameBytes);
        if (room < 0) return taken;
        line.shift();
        taken.push(search);
        this.enqueue(search, Math.min(search.attempt + 1, PAUSES_MS.length - 1), now);
      }
    }
    return taken;
  }

  private enqueue(search: Search<Who>, attempt: number, now: number): void {
    search.attempt = attempt;
    search.dueAt = now + (PAUSES_MS[attempt] ?? 0);
    this.lines[attempt]?.push(search);
  }

  private firstWanted(line: Line<Search<Who>>): Search<Who> | undefined {
    for (let search = line.first; search; search = line.first) {
      if (search.isQueued && search.seeker.isWanted) return search;
      search.isQueued = false;
      line.shift();
    }
    return undefined;
  }
}
