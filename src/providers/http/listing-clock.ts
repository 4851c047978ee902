import { type Backend, BackendError } from '../../core/errors.js';
import { SECOND } from '../../core/time.js';

const USUAL_SECONDS = 30;
export const WHOLE_DIRECTORY_SECONDS = 300;

/** Each page of a list has its own deadline, so many slow ones would outlast any client. */
export class ListingClock {
  private readonly startedAt = performance.now();

  constructor(
    private readonly backend: Backend,
    private readonly seconds = USUAL_SECONDS,
  ) {}

  /** Call it between pages. */
  assertTimeLeft(): void {
    if (performance.now() - this.startedAt < this.seconds * SECOND) return;
    const message = `${this.backend.label} was still sending pages after ${this.seconds} s. Check it, or ask for less.`;
    throw new BackendError(this.backend, 'timeout', message);
  }
}
