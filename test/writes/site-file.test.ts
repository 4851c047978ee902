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

test.each([
  ['deny: ["^SR:Q1"]', 'must be a glob'],
  ['deny: ["SR:Q1:.*"]', 'must be a glob'],
  ['deny: ["SR:*_SP$"]', 'must be a glob'],
  ['deny: ["!SR:*"]', 'must be a glob'],
  ['deny: ["SR*{PSS*"]', 'never closed'],
  ['deny: [“SR:Q1:*”]', 'curly quote'],
  ['deny: [SR–Q1:*]', 'long dash'],
  ['deny: [SR:\u200bQ1:*]', 'invisible'],
])('a slip that would deny nothing is refused: %s', (policy, fault) =>
  expect(load(policy)).rejects.toThrow(fault),
);

test('a pattern may give alternatives in braces', async () => {
  expect((await load('deny: SR:{A,B}*')).write_policy.deny).toEqual(['SR:{A,B}*']);
});
