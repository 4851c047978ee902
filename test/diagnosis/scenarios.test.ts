import { describe, expect, test } from 'vitest';
import { BENIGN } from '../../bench/diagnosis/benign.js';
import { AS_IN_THE_DEMO, OTHER_SIGNATURES, TWO_AT_ONCE } from '../../bench/diagnosis/faults.js';
import { faultsIn, play } from '../../bench/diagnosis/scenario.js';

describe.concurrent('a fault', () => {
  test.for([...AS_IN_THE_DEMO, ...OTHER_SIGNATURES, ...TWO_AT_ONCE].map((one) => [one.title, one]))(
    '%s',
    async ([, scenario]) => {
      const { report, bytes } = await play(scenario, 'documents');
      expect(faultsIn(report).slice(0, scenario.causes.length)).toEqual(scenario.causes);
      expect(report.verdict.health).not.toBe('healthy');
      expect(report.verdict.summary.split(/(?<=\.) (?=\S)/).length).toBeLessThanOrEqual(2);
      expect(bytes).toBeLessThanOrEqual(8000);
      expect(JSON.stringify(report)).not.toMatch(/simulated-plc-password|\\u001b|\\r|undefined[^ ]|NaN/);
    },
  );
});

describe.concurrent('no warning for', () => {
  test.for(BENIGN.map((one) => [one.title, one]))('%s', async ([, scenario]) => {
    const { report } = await play(scenario, 'documents');
    expect(faultsIn(report)).toEqual([]);
    expect(report.verdict.health).toBe('healthy');
  });
});
