// Backends whose lists never end.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startArgus } from '../support/argus.js';
import { startWholeFacility } from '../support/whole-facility.js';

let facility;
beforeAll(async () => {
  facility = await startWholeFacility();
});
afterAll(() => facility.close());

async function callWith(backend: string, standIn, tool: string, args: object) {
  const argus = await startArgus(facility.env);
  facility.services[backend].standIn = standIn;
  onTestFinished(async () => {
    facility.services[backend].standIn = undefined;
    await argus.close();
  });
  return argus.call(tool, args);
}

let serial = 0;
const channels = (count: number) => Array.from({ length: count }, () => ({ name: `OTHER:${serial++}` }));
const node = () => ({ uniqueId: `id-${serial++}`, name: 'n', nodeType: 'SNAPSHOT' });

test.each([
  ['kubernetes', 'list_iocs', {}, () => ({ items: [], metadata: { continue: 'more' } })],
  ['saveRestore', 'search_snapshots', { query: 'n' }, () => ({ hitCount: 1e9, nodes: [node()] })],
  ['channelFinder', 'search_pvs', { query: 'SR:*' }, ({ query }) => channels(Number(query.get('~size')))],
])('slow pages of %s end in an error', async (backend, tool, args, page) => {
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onTestFinished(() => clock.mockRestore());
  const slowly = (request) => {
    skippedMs += 5000;
    return { body: page(request) };
  };
  expect((await callWith(backend, slowly, tool, args)).message).toContain('still sending pages after 30 s');
});

test('a directory that repeats its page is an error, not an empty search', async () => {
  const same = channels(1500);
  const repeat = ({ path }) => ({ body: path.includes('scroll') ? { id: 'a', channels: same } : same });
  const result = await callWith('channelFinder', repeat, 'search_pvs', { query: 'SR:*' });
  expect(result.message).toContain('the same page again');
});
