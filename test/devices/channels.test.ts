import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { globPattern, literal } from '../../src/providers/channelfinder/globs.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { argusOn, channelsAt, namesOf } from './support.js';

const channels = [
  ...channelsAt('SR:QF1', { iocName: 'ps01' }),
  ...channelsAt('SR:QF10', { iocName: 'ps02' }),
  { name: 'SR:QF1:PS:TEMP', tags: ['archived'], properties: { recordDesc: 'Heat sink' } },
  { name: 'SR:C01-MG{PS:QH1A}I-SP' },
  { name: 'ODD;NAME' },
  { name: 'ODD-NAME' },
];

test('search_pvs takes globs, parts of names, words, tags and properties', async () => {
  const { call } = await argusOn({ channelFinder: { channels } });
  const found = async (args) => namesOf((await call('search_pvs', args)).channels);
  expect(await found({ query: 'sr:*:current_rb' })).toEqual(['SR:QF10:CURRENT_RB', 'SR:QF1:CURRENT_RB']);
  expect(await found({ query: 'qf1', limit: 2 })).toEqual(['SR:QF1:CURRENT_RB', 'SR:QF1:CURRENT_SP']);
  expect(await found({ query: '{PS:QH1A}' })).toEqual(['SR:C01-MG{PS:QH1A}I-SP']);
  expect(await found({ query: 'ODD;NAME' })).toEqual(['ODD;NAME']);
  expect(await found({ query: 'quad ten current readback' })).toEqual(['SR:QF10:CURRENT_RB']);
  expect(await found({ query: 'heat sink' })).toEqual(['SR:QF1:PS:TEMP']);
  expect(await found({ tag: 'archived' })).toEqual(['SR:QF1:PS:TEMP']);
  expect(await found({ query: '*_SP', property: 'iocName=ps02' })).toEqual([
    'SR:QF10:CURRENT_SP',
    'SR:QF10:STATE_SP',
  ]);
  expect(await found({ property: 'iocName=ps01,ps02' })).toEqual([]);
});

test('search_pvs says when it is cut, misspelt, failing or unconfigured', async () => {
  const { call, facility } = await argusOn({ channelFinder: { channels } });
  expect((await call('search_pvs', { query: 'SR:*', limit: 3 })).truncated).toContain('More than 3');
  expect((await call('search_pvs', { query: 'SR:QF10:*', limit: 4 })).truncated).toBeUndefined();
  expect((await call('search_pvs', { tag: 'archive' })).message).toContain('archived');
  expect((await call('search_pvs', { property: '~size=1' })).code).toBe('validation_error');
  expect((await call('search_pvs', {})).code).toBe('validation_error');
  facility.channelFinder.service.fault = 'error';
  expect((await call('search_pvs', { query: 'some words' })).code).toBe('channelfinder_unavailable');
  const bare = await argusOn({});
  for (const query of ['SR:*', 'QF1']) {
    expect((await bare.call('search_pvs', { query })).code).toBe('channelfinder_unconfigured');
  }
});

test('PV patterns keep to levels', async () => {
  const argus = await argusOn({ channelFinder: { channels } });
  const matching = (pattern, limit = 100) => argus.channels.matching(pattern, limit, {});
  expect((await matching('SR:*:TEMP')).names).toEqual([]);
  expect((await matching('SR:**:TEMP')).names).toEqual(['SR:QF1:PS:TEMP']);
  expect((await matching('SR:QF?:{STATE,CURRENT}_RB')).names).toEqual([
    'SR:QF1:CURRENT_RB',
    'SR:QF1:STATE_RB',
  ]);
  expect(await matching('SR:QF1:S*', 1)).toEqual({ names: ['SR:QF1:STATE_RB'], truncated: true });
  for (const pattern of ['*:**', '{*,A}', '{a,b}'.repeat(30), '*a'.repeat(30)]) {
    await expect(matching(pattern), pattern).rejects.toMatchObject({ code: 'validation_error' });
  }
});

test.each([
  ['5.0.0', 10_000, 10_600],
  ['4.0.4', 10_000, 10_600],
  ['4.7.0', 100, 250],
  ['5.0.0', 100, 100],
])('version %s with a window of %i gives all of %i channels', async (version, window, count) => {
  const many = Array.from({ length: count }, (_, index) => ({
    name: `SR:PS${index >> 1}:I_${index % 2 ? 'SP' : 'RB'}`,
  }));
  const { devices, facility } = await argusOn({ channelFinder: { channels: many, version, window } });
  const all = await devices.all({});
  expect([all.devices.length, all.gaps]).toEqual([count / 2, []]);
  const { requestCount } = facility.channelFinder.service;
  expect(requestCount).toBeLessThan(13);
  await devices.all({});
  expect(facility.channelFinder.service.requestCount).toBe(requestCount);
});

test('escaped text matches itself and nothing longer', async () => {
  await fc.assert(
    fc.property(fc.string(), (text) => {
      const pattern = globPattern([literal(text)]);
      return pattern.test(text) && !pattern.test(`${text}x`);
    }),
  );
});

test.each([
  [2000, undefined],
  [12_000, expect.stringContaining('More than 10000')],
])('a service that has only a search gives what it can of %i channels', async (count, truncated) => {
  const all = Array.from({ length: count }, (_, index) => ({ name: `A:${String(index).padStart(5, '0')}` }));
  const service = await serveHttp(({ path, query }) =>
    path.endsWith('/channels') ? { body: all.slice(0, Number(query.get('~size'))) } : { status: 404 },
  );
  onTestFinished(service.close);
  const { call } = await argusOn({}, { CHANNELFINDER_BASE_URL: service.url });
  const found = await call('search_pvs', { query: 'A:*', limit: 20_000 });
  expect([found.count, found.truncated]).toEqual([Math.min(count, 10_000), truncated]);
  expect(await call('search_pvs', { tag: 'none' })).toMatchObject({ status: 'success', count: 0 });
});
