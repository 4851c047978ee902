import { expect, test, vi } from 'vitest';
import { BackendError } from '../../src/core/errors.js';
import { ARCHIVER } from '../../src/providers/archiver/types.js';
import { SectionRunner } from '../../src/services/sections.js';
import { FAULTS } from '../../src/simulator/demo/faults.js';
import { startRing, timed } from './support.js';

const SECTIONS_OF = {
  channelFinder: [],
  prometheus: [],
  archiver: ['history'],
  kubernetes: ['pod', 'pod_logs'],
  argoCd: ['argocd'],
  olog: ['logbook'],
};
const STATUS_OF = { refuse: 'unavailable', hang: 'timeout', garbage: 'error' };
const withoutManuals = ({ documents, ...spec }) => spec;

test.for(
  Object.keys(SECTIONS_OF).flatMap((backend) => Object.keys(STATUS_OF).map((fault) => [backend, fault])),
)('with %s set to %s, the other sections arrive in time', async ([backend, fault]) => {
  const { diagnose, facility } = await startRing(FAULTS.link_down, withoutManuals);
  facility[backend].service.fault = fault;

  const first = await timed(() => diagnose({ timeout_s: 2 }));
  expect(first.milliseconds).toBeLessThan(3500);
  const { findings, degraded_providers, not_checked } = first.result;
  expect(findings[0].cause).toBe('link_down');
  expect(degraded_providers.toSorted()).toEqual([...SECTIONS_OF[backend], 'documentation'].sort());
  for (const section of SECTIONS_OF[backend]) expect(first.result[section].status).toBe(STATUS_OF[fault]);
  expect(not_checked.length).toBeGreaterThan(1);

  const second = await timed(() => diagnose({ timeout_s: 2 }));
  expect(second.milliseconds).toBeLessThan(1000);
  expect(second.result.findings[0].cause).toBe('link_down');
});

test('a backend that comes back is used again', async () => {
  const { diagnose, facility } = await startRing(undefined, withoutManuals);
  await diagnose();
  facility.olog.service.fault = 'hang';
  expect((await diagnose({ timeout_s: 0.5 })).logbook.status).toBe('timeout');
  facility.olog.service.fault = undefined;
  await vi.waitFor(async () => expect((await diagnose({ timeout_s: 0.5 })).logbook.status).toBe('ok'), 5000);
});

test('a short timeout still reports the PVs that are silent', async () => {
  const { diagnose } = await startRing(FAULTS.ioc_not_answering, withoutManuals);
  const { live_pvs } = await diagnose({ timeout_s: 0.8 });
  expect(live_pvs).toMatchObject({
    status: 'ok',
    data: expect.arrayContaining([expect.objectContaining({ status: 'disconnected' })]),
  });
});

test('a late answer clears the mark, and a larger limit ignores it', async () => {
  const runner = new SectionRunner();
  const after = (milliseconds) => () => new Promise((resolve) => setTimeout(resolve, milliseconds, 'data'));
  const ask = async (limit, load) =>
    (await runner.fanOut({}, limit).section('slow', 'archiver', load)).status;

  expect(await ask(500, () => new Promise(() => {}))).toBe('timeout');
  expect(await ask(500, after(300))).toBe('timeout');
  await after(300)();
  expect(await ask(500, after(300))).toBe('ok');

  expect(await ask(500, () => new Promise(() => {}))).toBe('timeout');
  expect(await ask(5000, after(300))).toBe('ok');
});

test('a section rejects only when the caller cancels', async () => {
  const controller = new AbortController();
  const { section } = new SectionRunner().fanOut({ signal: controller.signal }, 10_000);
  const refused = () => Promise.reject(new BackendError(ARCHIVER, 'unavailable', 'Refused.'));
  expect(await section('a', 'archiver', refused)).toMatchObject({ status: 'unavailable', error: 'Refused.' });
  const waiting = section('b', 'archiver', () => new Promise(() => {}));
  controller.abort(new Error('cancelled'));
  await expect(waiting).rejects.toThrow('cancelled');
});
