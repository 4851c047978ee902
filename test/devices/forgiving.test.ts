import { expect, test } from 'vitest';
import { numericKey, spokenTokensOf } from '../../src/services/devices/spelling.js';
import { CASES } from './queries.js';
import { argusOn, channelsAt, namesOf } from './support.js';

const queriesIn = (labels) =>
  Object.entries(labels).flatMap(([meant, texts]) => texts.map((text) => [text, meant]));

test('what was meant is among the first three in 95% of queries, and none resolves wrongly', async () => {
  const missed = [];
  let count = 0;
  const score = (text, meant, offered) => {
    count++;
    if (!offered.slice(0, 3).includes(meant)) missed.push(`${text}: ${offered.slice(0, 3)}`);
  };
  for (const { facility, spelled, loose, pvs } of CASES) {
    const { get, call } = await argusOn(facility);
    for (const [text, meant] of queriesIn(spelled)) {
      const { device, candidates } = await get(text);
      expect.soft(device?.name, text).toBe(meant);
      score(text, meant, candidates ?? [device.name]);
    }
    for (const [text, meant] of queriesIn(loose)) {
      const { code, candidates = [] } = await get(text);
      expect.soft(code, text).toBe('device_not_found');
      score(text, meant, candidates);
    }
    for (const [query, meant] of queriesIn(pvs)) {
      score(query, meant, namesOf((await call('search_pvs', { query })).channels ?? []));
    }
  }
  expect(count).toBeGreaterThanOrEqual(100);
  expect(missed.length / count, missed.join('\n')).toBeLessThanOrEqual(0.05);
});

test('a typo in a search gives no match, but the nearest names', async () => {
  const { call } = await argusOn({
    channelFinder: { channels: channelsAt('SR:QF12') },
    inventory: { iocs: [{ name: 'a', iocprefix: 'SR', devices: [{ name: 'QF12' }] }] },
  });
  expect(await call('search_pvs', { query: 'QF21' })).toMatchObject({ channels: [], candidates: ['QF12'] });
  expect(await call('list_beamline_devices', { query: 'QF21' })).toMatchObject({
    devices: [],
    notes: [expect.stringContaining('QF12')],
  });
});

test('a spelling that fits two devices resolves to neither', async () => {
  const devices = ['Q1-2', 'Q12', 'S1', 'S01'].map((name) => ({ name }));
  const { get } = await argusOn({ inventory: { iocs: [{ name: 'a', iocprefix: 'A', devices }] } });
  expect((await get('q one two')).candidates).toEqual(['Q1-2', 'Q12']);
  expect((await get('Q12')).device.name).toBe('Q12');
  expect((await get('s zero one')).device.name).toBe('S01');
});

test.each([
  ['twenty', '20.'],
  ['twenty twenty', '20.20.'],
  ['nine hundred and ninety nine', '999.'],
  ['one thousand two hundred five', '1205.'],
  ['ten one', '10.1.'],
])('"%s" is %s', (words, key) => expect(numericKey(spokenTokensOf(words))).toBe(key));
