// Which names to search for next. New names go first, and each unanswered one returns at growing intervals.
import type { SearchedName } from './dialect.js';
import { Line } from './line.js';
import { type Scout, Scouts } from './scouts.js';

/**
 * The pause in each stage of a search. The last one repeats, and bounds the time to notice an IOC's return.
 * A search starts in one of the first two.
 */
const PAUSES_MS = [0, 30, 30, 60, 120, 240, 400];
/** A name that was found and lost again starts late, so that a faulty server causes no tight loop. */
const Stage = { new: 0, behindScouts: 1, firstRetry: 2, lost: 4, last: PAUSES_MS.length - 1 } as const;

export interface Seeker extends SearchedName {
  /** Searches stop when nobody waits. A late reply is still taken. */
  readonly isWanted: boolean;
}

interface Search<Who extends Seeker> extends Scout {
  readonly seeker: Who;
  stage: number;
  /** Set until its first attempt, if that is to go where these were found. */
  follows: readonly Scout[] | undefined;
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
  private readonly scouts = new Scouts();

  get(id: number): Search<Who> | undefined {
    return this.searches.get(id);
  }

  /** Starts the search over, unless it has only just begun. */
  add(seeker: Who, now: number, { afterLoss, isScouted }: { afterLoss: boolean; isScouted: boolean }): void {
    const running = this.searches.get(seeker.id);
    if (running?.isQueued && running.stage <= Stage.firstRetry) return;
    if (running) running.isQueued = false;
    const search: Search<Who> = {
      seeker,
      stage: Stage.new,
      follows: undefined,
      answeredBy: undefined,
      dueAt: now,
      firstSentAt: Infinity,
      datagram: 0,
      isQueued: true,
    };
    this.searches.set(seeker.id, search);
    if (isScouted && !afterLoss) search.follows = this.scouts.assign(search);
    const firstStage = search.follows ? Stage.behindScouts : Stage.new;
    this.enqueue(search, afterLoss ? Stage.lost : firstStage, now);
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
        this.enqueue(search, Math.min(Math.max(search.stage + 1, Stage.firstRetry), Stage.last), now);
      }
    }
    return taken;
  }

  private enqueue(search: Search<Who>, stage: number, now: number): void {
    search.stage = stage;
    search.dueAt = now + (PAUSES_MS[stage] ?? 0);
    this.lines[stage]?.push(search);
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
