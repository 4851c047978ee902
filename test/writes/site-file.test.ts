import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSite } from '../../src/services/site.js';
import { scratchFolder } from '../support/argus.js';

const load = (policy: string) =>
  loadSite(join(scratchFolder({ 'site.yaml': `write_policy:\n  ${policy}` }), 'site.yaml'));

test.each([
  'deny: SR:A*, SR:B*',
  'deny: SR:A*,SR:{B,C}',
  'deny: ["SR:A* "]',
  'rules: [{ match: "A B", max: 1 }]',
])('a pattern that could match no record is refused: %s', (policy) =>
  expect(load(policy)).rejects.toThrow(/line 2.*must be one pattern/),
);

test('a pattern may give alternatives in braces', async () => {
  expect((await load('deny: SR:{A,B}*')).write_policy.deny).toEqual(['SR:{A,B}*']);
});
