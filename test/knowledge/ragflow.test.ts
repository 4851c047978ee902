import { expect, test } from 'vitest';
import { serve } from './support.js';

const others = Array.from({ length: 120 }, (_, n) => ({ id: `other-${n}`, name: `Other ${n}`, chunks: [] }));
const ragflow = {
  datasets: [
    ...others,
    {
      id: 'magnets',
      name: 'Magnet Manuals',
      embeddingModel: 'small',
      chunks: [
        { document: 'supply.pdf', page: 7, text: `${'Filler text. '.repeat(80)}QF12 trips on low water.` },
      ],
    },
    {
      id: 'vacuum',
      name: 'Vacuum manuals',
      embeddingModel: 'large',
      chunks: [{ document: 'pumps.md', text: 'No water here.' }],
    },
  ],
};
const ask = (argus) => argus.call('search_documentation', { query: 'water', device: 'QF12' });

test('datasets are found by name on any page, and searched across embedding models', async () => {
  const { argus } = await serve({ ragflow }, { RAGFLOW_DATASET_NAMES: 'MANUALS,cryo' });
  const { results, notes } = await ask(argus);
  expect(results).toEqual([
    {
      source_path: 'supply.pdf (page 7)',
      excerpt: expect.stringContaining('QF12 trips on low water.'),
      score: 1,
    },
    { source_path: 'pumps.md', excerpt: 'No water here.', score: 0.5 },
  ]);
  expect(notes).toEqual(['No RAGFlow dataset has "cryo" in its name.']);
});

test('ids need no listing, and with neither ids nor names all datasets are searched', async () => {
  const byId = await serve({ ragflow }, { RAGFLOW_DATASET_IDS: 'vacuum' });
  expect((await ask(byId.argus)).results).toHaveLength(1);
  expect(byId.ragflow.service.requestCount).toBe(1);
  expect((await ask((await serve({ ragflow })).argus)).results).toHaveLength(2);
});

test.each([
  [{ RAGFLOW_API_KEY: 'wrong-key' }, 'Invalid API key'],
  [{ RAGFLOW_DATASET_IDS: 'gone' }, 'Not your dataset'],
  [{ RAGFLOW_DATASET_NAMES: 'cryo' }, 'RAGFLOW_DATASET_NAMES'],
])('a refusal sent with HTTP 200 is an error: %j', async (env, said) => {
  const { argus } = await serve({ ragflow }, env);
  expect(await ask(argus)).toMatchObject({
    code: 'documentation_query_error',
    message: expect.stringContaining(said),
  });
});

test.each([
  ['refuse', 'documentation_unavailable'],
  ['hang', 'documentation_timeout'],
  ['garbage', 'documentation_query_error'],
])('the fault %s is %s', async (fault, code) => {
  const site = await serve({ ragflow }, { RAGFLOW_TIMEOUT_SECONDS: fault === 'hang' ? '0.2' : '20' });
  site.ragflow.service.fault = fault;
  expect((await ask(site.argus)).code).toBe(code);
});
