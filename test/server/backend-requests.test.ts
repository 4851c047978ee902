import { expect, onTestFinished, test, vi } from 'vitest';
import { serveHttp } from '../../src/simulator/http-service.js';
import { startArgus } from '../support/argus.js';

async function startWithArchiver(handle, account = '') {
  const archiver = await serveHttp(handle);
  const argus = await startArgus({ ARCHIVER_BASE_URL: archiver.url.replace('://', `://${account}`) });
  onTestFinished(async () => {
    await archiver.close();
    await argus.close();
  });
  return { archiver, argus };
}

test('a credential that a backend quotes in its refusal is hidden, encoded or not', async () => {
  const { argus } = await startWithArchiver(
    ({ headers }) => {
      const credential = headers.authorization.split(' ')[1];
      return { status: 401, body: { said: `Cannot accept ${credential} or ${atob(credential)}` } };
    },
    `argus:${encodeURIComponent('open@"sesame')}@`,
  );
  const { message } = await argus.call('get_history', { pv_name: 'A' });
  expect(message).toContain('Cannot accept [redacted] or argus:[redacted]');
});

test('a backend that comes back is not asked behind the requests that hang', async () => {
  const { archiver, argus } = await startWithArchiver(() => ({ status: 400, body: 'back again' }));
  archiver.fault = 'hang';
  const hanging = Array.from({ length: 200 }, (_, index) =>
    argus.call('get_history', { pv_name: `P${index}` }),
  );
  void Promise.allSettled(hanging);
  await vi.waitFor(() => expect(archiver.requestCount).toBeGreaterThanOrEqual(200), 5000);
  archiver.fault = undefined;
  expect((await argus.call('get_history', { pv_name: 'A' })).message).toContain('back again');
});
