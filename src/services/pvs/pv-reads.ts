import { configured } from '../../core/errors.js';
import {
  EPICS,
  type Epics,
  type PvDescription,
  type PvFailure,
  type PvReading,
  type PvReadOptions,
  type PvResult,
} from '../../providers/epics/types.js';
import { failureError } from './failures.js';

export class PvReads {
  constructor(private readonly epics: Epics | undefined) {}

  get speaksPva(): boolean {
    return this.epics?.protocols.includes('pva') ?? false;
  }

  /** A PV that gives no reading is an error. */
  async one(name: string, options: PvReadOptions): Promise<PvReading> {
    return onlyResult(await this.many([name], options));
  }

  async many(names: readonly string[], options: PvReadOptions): Promise<PvResult[]> {
    return configured(this.epics, EPICS).read(names, options);
  }

  async describe(name: string, options: PvReadOptions): Promise<PvDescription> {
    return onlyResult(await configured(this.epics, EPICS).describe([name], options));
  }
}

function onlyResult<Reading extends PvReading>(results: (Reading | PvFailure)[]): Reading {
  const [result] = results as [Reading | PvFailure];
  if (result.state !== 'ok') throw failureError(result);
  return result;
}
