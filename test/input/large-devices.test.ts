import { expect, onTestFinished, test } from 'vitest';
import { startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

const numbered = (count: number, name: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => name(1000 + index));

async function argusOn(pvs: string[], inAlarm?: string) {
  const record = (pv: string) => (pv === inAlarm ? { value: 1, severity: 'MAJOR', status: 'STATE' } : 0);
  const facility = await startFacility({
    iocs: [{ name: 'rf', records: Object.fromEntries(pvs.map((pv) => [pv, record(pv)])) }],
    channelFinder: { channels: pvs.map((name) => ({ name, properties: { device: name.split(':')[1] } })) },
    inventory: { iocs: [] },
    saveRestore: { configurations: [{ path: '/Ring/Other', pvs: [] }] },
  });
  onTestFinished(() => facility.close());
  return { ...(await startArgus(facility.env)), directory: facility.channelFinder.service };
}

test('a summary sees the last of forty interlocks', async () => {
  const pvs = numbered(40, (index) => `SR:RF1:CH${index}_ILK`);
  const { call } = await argusOn(pvs, pvs.at(-1));
  expect((await call('machine_summary')).faults).toMatchObject([{ cause: 'interlock', devices: ['RF1'] }]);
});

test('PVs that were not read are owned up to', async () => {
  const { call } = await argusOn(numbered(300, (index) => `SR:RF1:CH${index}_RB`));
  const { verdict } = await call('device_status', { device_name: 'RF1' });
  expect(verdict.summary).toMatch(/healthy as far as can be told without .*100 of its PVs/);
  expect((await call('machine_summary')).not_checked).toContain(
    'RF1: Only the 200 most telling PVs of each were read.',
  );
});

test('a directory that fails does not read as an unknown beamline', async () => {
  const { call, directory } = await argusOn(['SR:RF1:POWER_RB']);
  directory.fault = 'error';
  const { verdict } = await call('beamline_status', { beamline: 'SR' });
  expect(verdict.summary).toContain('A directory could not be read');
});

test('a configuration of many devices reads the directory once', async () => {
  const devices = numbered(300, (index) => `Q${index}`);
  const { call, directory } = await argusOn(
    devices.flatMap((name) => [`SR:${name}:I_SP`, `SR:${name}:I_RB`]),
  );
  const created = await call('create_saverestore_configuration', { name: 'Quads', folder: '/Ring', devices });
  expect(created).toMatchObject({ verified: true, pv_count: 300, readback_count: 300 });
  expect(directory.requestCount).toBeLessThan(5);
});
