// watch_pv on a real IOC, over each protocol.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startArgus } from '../support/argus.js';
import { startIoc } from './support/ioc.js';

const DB = `
record(ao, "SP") { field(VAL, 10) field(PINI, YES) }
record(calc, "RB") {
  field(VAL, 10) field(EGU, "A") field(SCAN, ".1 second") field(PINI, YES)
  field(INPA, "SP") field(CALC, "VAL+MAX(-1,MIN(1,A-VAL))")
}
record(bo, "STATE") { field(ZNAM, "Off") field(ONAM, "On") field(VAL, 0) field(PINI, YES) }
`;

describe.each(['caEnv', 'pvaEnv'])('%s', (protocol) => {
  /** Resolves once the watch is under way. */
  async function startWatch(question) {
    const ioc = await startIoc({ db: DB, pva: true });
    const argus = await startArgus(ioc[protocol]);
    onTestFinished(async () => {
      await argus.close();
      await ioc.close();
    });
    const onprogress = vi.fn();
    const report = argus.call('watch_pv', { duration_s: 20, ...question }, { onprogress });
    await vi.waitUntil(() => onprogress.mock.calls.length > 0, 10_000);
    return { ioc, report };
  }

  test('follows a lagging readback until it is near its target', async () => {
    const { ioc, report } = await startWatch({
      pv_names: ['RB'],
      until: 'within',
      target: 13,
      tolerance: 0.1,
    });
    await ioc.caput('SP', '15');
    const { condition_met, pvs, changes } = await report;
    expect({ condition_met, pvs }).toMatchObject({ condition_met: true, pvs: [{ first: 10, units: 'A' }] });
    expect(changes.map(({ value }) => value)).toEqual([11, 12, 13]);
  });

  test('reports a restart of the IOC, and sees a state after it', async () => {
    const { ioc, report } = await startWatch({ pv_names: ['STATE'], target: 'on' });
    await ioc.restart();
    await ioc.caput('STATE', 'On');
    const { condition_met, pvs, changes } = await report;
    expect({ condition_met, pvs }).toMatchObject({
      condition_met: true,
      pvs: [{ last: 'On', disconnects: 1 }],
    });
    expect(changes.flatMap(({ event }) => event ?? [])).toEqual(['disconnected', 'reconnected']);
  });
});
