import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startMachine } from './support.js';

function store({ stateFolder }, collection: string, records: Record<string, object>) {
  mkdirSync(join(stateFolder, collection), { recursive: true });
  for (const [id, record] of Object.entries(records)) {
    writeFileSync(join(stateFolder, collection, `${id}.json`), JSON.stringify(record));
  }
}

test('of 20,000 jobs the newest are listed, and the oldest is still found', async () => {
  const { argus } = await startMachine({ records: { A: 1 } });
  const ids = Array.from({ length: 20_000 }, (_, index) => `job-${(1.7e12 + index).toString(36)}-000000`);
  store(
    argus,
    'jobs',
    Object.fromEntries(ids.map((id) => [id, { version: 1, job_id: id, state: 'completed' }])),
  );
  const { jobs } = await argus.call('job_status', { limit: 3 });
  expect(jobs.map(({ job_id }) => job_id)).toEqual(ids.slice(-3).reverse());
  expect((await argus.call('job_status', { job_id: ids[0] })).state).toBe('completed');
});

test('a lease that another host let run out is removed', async () => {
  const { argus } = await startMachine({ records: { A: 1 } });
  store(argus, 'leases', { old: { owner: 'old', targets: ['A'], host: 'gone', pid: 1, expiresAt: 1 } });
  expect((await argus.call('set_pv', { pv_name: 'A', value: 2 })).verified).toBe(true);
  expect(existsSync(join(argus.stateFolder, 'leases', 'old.json'))).toBe(false);
});
