import { expect, test } from 'vitest';
import { spawnArgus } from './support/argus.js';

test('the built command answers on stdio, and names an unknown tool', async () => {
  const argus = await spawnArgus();
  expect(argus.client.getServerVersion().name).toBe('argus');
  expect(await argus.call('nothing')).toMatchObject({ status: 'error', code: 'unknown_tool' });
  await argus.close();
});
