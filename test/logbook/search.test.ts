import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toIso } from '../../src/core/time.js';
import { controlRoom, minutesAgo } from './support.js';

const entries = [
  { id: 1, title: 'QF12 tripped', text: 'Water flow low.', createdAt: minutesAgo(3000), tags: ['alarm'] },
  {
    id: 2,
    title: 'Orbit',
    text: 'Raised SR:QF12:I a little.',
    createdAt: minutesAgo(300),
    logbooks: ['Physics'],
  },
  { id: 3, title: 'Cabling', text: 'Checked QF1, then the strip.', createdAt: minutesAgo(200) },
  { id: 4, title: 'RF trip', text: 'The **cavity** arced; (qf12) is fine.', createdAt: minutesAgo(30) },
  { id: 5, title: 'QF120', text: 'password: hunter2hunter2', createdAt: minutesAgo(10) },
];
const numbers = (result) => result.entries.map(({ id }) => Number(/\d+$/.exec(id)[0]));

const onOlog = (version: string) => () => controlRoom({ olog: { entries, version, zoneHours: 9 } });
const onHub = () => {
  const copies = entries.map(({ createdAt, ...entry }) => ({ ...entry, time: createdAt }));
  return controlRoom(
    { hub: { workspaces: [{ id: 'btf', entries: copies }] } },
    { LOGBOOK_BACKEND: 'knowledge_hub' },
  );
};

describe.each([
  ['Olog 4.7.0', onOlog('4.7.0')],
  ['Olog 5.0.0', onOlog('5.0.0')],
  ['Olog 6.0.1', onOlog('6.0.1')],
  ['the Knowledge Hub', onHub],
])('on %s', (_backend, start) => {
  test('the same questions find the same entries, newest first', async () => {
    const { argus } = await start();
    const found = async (args) => numbers(await argus.call('search_logbook', args));
    expect(await found({})).toEqual([5, 4, 3, 2, 1]);
    expect(await found({ device: 'qf12' })).toEqual([4, 2, 1]);
    expect(await found({ device: 'QF1' })).toEqual([3]);
    expect(await found({ device: 'SR:QF12:I' })).toEqual([2]);
    expect(await found({ query: 'QF1' })).toEqual([3]);
    expect(await found({ query: 'trip' })).toEqual([4, 1]);
    expect(await found({ query: '"RF cavity' })).toEqual([4]);
    expect(await found({ query: 'water', device: 'QF12' })).toEqual([1]);
    expect(await found({ tag: 'ALARM' })).toEqual([1]);
    expect(await found({ logbook: 'physics' })).toEqual([2]);
    expect(await found({ start: '-4h', end: toIso(minutesAgo(12)) })).toEqual([4, 3]);
    expect(await found({ end: '-4h' })).toEqual([2, 1]);
  });

  test('a cut list says so, and secrets are hidden', async () => {
    const { argus } = await start();
    const result = await argus.call('search_logbook', { limit: 1 });
    expect(result.entries).toMatchObject([{ title: 'QF120', text: 'password: [redacted]' }]);
    expect(Object.keys(result.entries[0]).join()).toBe('id,title,text,logbooks,tags,created_at,author,url');
    expect(result.truncated).toMatch(/older matches/);
  });
});

test('a match is found behind more than a page of near misses', async () => {
  const nearMisses = Array.from({ length: 1200 }, () => ({ title: 'QF12', text: 'QF12 again' }));
  const { argus } = await controlRoom({ olog: { entries: [entries[2], ...nearMisses] } });
  const result = await argus.call('search_logbook', { device: 'QF1' });
  expect(numbers(result)).toEqual([3]);
  expect(result.truncated).toBeUndefined();
});

test('a search that gives up says how far it got', async () => {
  const nearMisses = Array.from({ length: 5001 }, () => ({ title: 'QF12', text: '-' }));
  const { argus } = await controlRoom({ olog: { entries: nearMisses } });
  const result = await argus.call('search_logbook', { device: 'QF1' });
  expect(result).toMatchObject({ entries: [], notes: [expect.stringMatching(/Not all entries before/)] });
});

test('a mistyped tag is pointed out', async () => {
  const { argus } = await controlRoom({ olog: { entries } });
  const result = await argus.call('search_logbook', { tag: 'alrm' });
  expect(result.notes).toEqual(['"alrm" is not one of the tags. They are: alarm.']);
});

test('any text is searched for as text', async () => {
  const { argus, olog } = await controlRoom({ olog: {} });
  const characters = fc.constantFrom(...'aZ9µ日"\'*?,;|+\\:%&=(.');
  await fc.assert(
    fc.property(fc.string({ unit: characters, minLength: 1 }), async (text) => {
      olog.entries.length = 0;
      const { id } = olog.add({ title: 'Note', text: `About ${text} here`, tags: [text] });
      expect(numbers(await argus.call('search_logbook', { device: text, tag: text }))).toEqual([id]);
    }),
  );
});

test.each(['refuse', 'garbage', 'error', 'truncate'])(
  'a logbook with the fault %s is not empty',
  async (fault) => {
    const { argus, olog } = await controlRoom({ olog: { entries } });
    olog.service.fault = fault;
    expect((await argus.call('search_logbook', {})).code).toMatch(/^logbook_(unavailable|query_error)$/);
  },
);

test.each([{}, { LOGBOOK_BACKEND: 'knowledge_hub' }])(
  'an unset logbook is unconfigured (%o)',
  async (env) => {
    const { argus } = await controlRoom({}, env);
    expect((await argus.call('search_logbook', {})).code).toBe('logbook_unconfigured');
  },
);

describe('get_logbook_entry', () => {
  test.each([4, '4', '#4', 'OLOG-BTF-4', 'olog-sparc-lab-4-main'])('reads %s with its markup', async (id) => {
    const { argus } = await controlRoom({ olog: { entries } });
    const entry = await argus.call('get_logbook_entry', { entry_id: id });
    expect(entry).toMatchObject({ id: '4', text: entries[3].text, author: 'operator', url: null });
  });

  test.each(['../tags', 'OLOG-LINAC-2-4'])('does not guess at %s', async (id) => {
    const { argus } = await controlRoom({ olog: { entries } });
    expect((await argus.call('get_logbook_entry', { entry_id: id })).code).toBe('validation_error');
  });

  test.each(['5.0.0', '6.0.1'])('tells an unknown id from a lost database on %s', async (version) => {
    const { argus, olog } = await controlRoom({ olog: { entries, version } });
    expect((await argus.call('get_logbook_entry', { entry_id: '99' })).message).toMatch(/not found/);
    olog.elasticUp = false;
    expect((await argus.call('get_logbook_entry', { entry_id: '4' })).message).toMatch(/HTTP 500/);
  });
});
