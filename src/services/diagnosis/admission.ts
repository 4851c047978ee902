// In a burst that the processor cannot serve at once, every diagnosis would reach its deadline unfinished.
// So they take turns, and each one's time starts with its turn.
import pLimit from 'p-limit';
import { TIMED_OUT, within } from '../../core/waiting.js';

const AT_ONCE = 32;
const CHECK_EVERY_MS = 25;
/** A process that is less busy than this is waiting for backends, and has room for more work. */
const IDLE_BELOW = 0.5;

export class Admission {
  private readonly turns = pLimit(AT_ONCE);

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      void this.turns(() => untilDoneOrIdle(work().then(resolve, reject)));
    });
  }
}

/** Work that only waits, as for a silent PV, gives up its turn and goes on. */
async function untilDoneOrIdle(work: Promise<void>): Promise<void> {
  for (;;) {
    const before = performance.eventLoopUtilization();
    if ((await within(CHECK_EVERY_MS, work)) !== TIMED_OUT) return;
    if (performance.eventLoopUtilization(before).utilization < IDLE_BELOW) return;
  }
}
