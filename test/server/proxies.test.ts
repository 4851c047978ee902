// The built command, since its bundle loads undici in parts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { serveHttp } from '../../src/simulator/http-service.js';
import { spawnArgus } from '../support/argus.js';

test.each([
  ['http', 'GET'],
  ['https', 'CONNECT'],
])('an %s backend is asked for through its proxy, with %s', async (scheme, method) => {
  const backend = await serveHttp(() => ({ body: [] }));
  const { host } = new URL(backend.url);
  const asked = [];
  const refuse = (request) => {
    asked.push(`${request.method} ${request.url}`);
    request.socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
  };
  const proxy = createServer(refuse).on('connect', refuse);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const argus = await spawnArgus({
    CHANNELFINDER_BASE_URL: `${scheme}://${host}`,
    [`${scheme.toUpperCase()}_PROXY`]: `http://127.0.0.1:${proxy.address().port}`,
  });
  onTestFinished(async () => {
    proxy.close();
    await Promise.all([argus.close(), backend.close()]);
  });

  expect((await argus.call('search_pvs', { query: 'SR:*' })).status).toBe('error');
  expect(asked[0]).toMatch(new RegExp(`^${method} (http://)?${host}`));
  expect(backend.requestCount).toBe(0);
});
