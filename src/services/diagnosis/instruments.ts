// What diagnoses keep between calls. None of it is a live value.
import { LRUCache } from 'lru-cache';
import { Cache } from '../../core/cache.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { Epics } from '../../providers/epics/types.js';
import type { Trend } from '../history/types.js';
import type { DocumentationResult } from '../knowledge/types.js';
import { SectionRunner } from '../sections.js';
import { Duplicates } from './duplicates.js';
import { LiveSignals } from './live-signals.js';
import type { Needs } from './needs.js';
import { SecondLooks } from './second-looks.js';

interface EpicsInstruments {
  client: Epics;
  signals: LiveSignals;
  secondLooks: SecondLooks;
  duplicates: Duplicates;
}

export class Instruments {
  readonly runner = new SectionRunner();
  readonly epics: EpicsInstruments | undefined;
  /** Devices that were silent at their last diagnosis. The next one asks their neighbours without waiting. */
  readonly lastSilent = new LRUCache<string, true>({ max: 1000, ttl: 5 * MINUTE });
  /** A setpoint's past, kept under its timestamp: it changes only when the setpoint does. */
  readonly setpointTrends = new Cache<Trend>({
    ttlMs: 10 * SECOND,
    maxSize: 100_000,
    sizeOf: ({ points }) => 20 + points.length,
  });

  /** The manuals' passages for a device's name, or for its trouble. */
  readonly manualPassages = new Cache<DocumentationResult>({ ttlMs: 5 * SECOND, maxSize: 2000 });

  constructor(readonly needs: Needs) {
    const { epics: client } = needs;
    this.epics = client && {
      client,
      signals: new LiveSignals(client),
      secondLooks: new SecondLooks(client),
      duplicates: new Duplicates(client),
    };
  }
}
