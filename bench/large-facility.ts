// Memory with 100,000 PVs on 10,000 devices, and searches among that many devices and passages.
import assert from 'node:assert/strict';
import { forkFacility } from './support/facility.js';
import { percentile, type Row, repeated, timed } from './support/measure.js';
import { megabytesOf } from './support/processes.js';
import { onStdio, type StdioServer } from './support/servers.js';
import { prose } from './support/texts.js';

const IOCS = 20;
const COUNT = 10_000;
const QUESTIONS = 100;

export async function benchLargeFacility(): Promise<Row[]> {
  return [...(await memory()), ...(await devices()), ...(await passages())];
}

/** A different question each time, spread over the whole facility, so that no cache of answers helps. */
async function search(what: string, ask: (number: number) => Promise<void>): Promise<Row> {
  const durations = await repeated(QUESTIONS, (round) => ask(1 + ((round * 7919) % COUNT)));
  return { what: `${what}, 95th percentile`, ours: percentile(durations, 0.95), unit: 'ms', atMost: 20 };
}

async function memory(): Promise<Row[]> {
  await using facility = await forkFacility('machine', IOCS, COUNT / IOCS);
  await using argus = await onStdio(facility.env);
  const summarise = async () => {
    const { devices_by_health, ...summary } = await argus.call('machine_summary');
    assert.equal(devices_by_health?.healthy, COUNT, JSON.stringify(summary));
  };
  const [cold, warm] = await repeated(2, summarise);
  await findByWords(argus, COUNT);
  const { verdict } = await argus.call('diagnose_device', { device_name: `Q${COUNT}` });
  assert.equal(verdict.health, 'healthy');
  const { values } = await argus.call('get_pv', { pattern: 'SR:*:TEMP_RB' });
  assert.equal(values[`SR:Q${COUNT}:TEMP_RB`], 31.5);
  return [
    { what: '`machine_summary` of 10,000 devices with 100,000 PVs, cold', ours: cold, unit: 'ms' },
    { what: 'The same again', ours: warm, unit: 'ms' },
    { what: 'Peak memory over all of that', ours: megabytesOf(argus.pid, 'VmHWM'), unit: 'MB', atMost: 400 },
  ];
}

/** From the inventory alone, because a ChannelFinder's answer would mostly time the simulator. */
async function devices(): Promise<Row[]> {
  await using facility = await forkFacility('inventory', IOCS, COUNT / IOCS);
  await using argus = await onStdio(facility.env);
  return [
    await search('A device by its name, spelled another way', async (number) => {
      assert.equal(
        (await argus.call('get_device', { device_name: `q ${number}` })).device.name,
        `Q${number}`,
      );
    }),
    await search('The nearest names to a wrong one', async (number) => {
      assert.match(
        JSON.stringify(await argus.call('get_device', { device_name: `QX${number}` })),
        RegExp(`\\bQ${number}\\b`),
      );
    }),
    await search('A device by words', (number) => findByWords(argus, number)),
  ];
}

async function findByWords(argus: StdioServer, number: number): Promise<void> {
  const { devices } = await argus.call('list_beamline_devices', { query: `magnet Q${number}` });
  assert.ok(devices.some(({ name }) => name === `Q${number}`));
}

async function passages(): Promise<Row[]> {
  await using facility = await forkFacility('library', COUNT);
  await using argus = await onStdio(facility.env);
  const find = async (query: string) => (await argus.call('search_documentation', { query })).results;
  return [
    { what: 'Indexing 10,000 passages', ours: await timed(() => find('Q1')), unit: 'ms' },
    await search('A passage by its device and common words', async (number) => {
      const [best] = await find(`check the magnet supply of Q${number}`);
      assert.match(best.source_path, RegExp(`\\bQ${number}\\b`));
    }),
    await search('A passage by its first words', async (number) => {
      const found = await find(prose(number, 8));
      assert.ok(found.some(({ source_path }) => source_path.includes(`Q${number})`)));
    }),
  ];
}
