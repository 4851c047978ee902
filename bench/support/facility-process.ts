// The other end of facility.ts.
import type { HttpService } from '../../src/simulator/http-service.js';
import { startFacility } from '../../src/simulator/index.js';
import { FACILITIES } from './facilities.js';
import type { Traffic } from './facility.js';

const [name, ...sizes] = process.argv.slice(2);
const facility = await startFacility(FACILITIES[name](...sizes.map(Number)));
const services: [string, HttpService][] = Object.entries(facility).flatMap(([backend, { service }]) =>
  service ? [[backend, service]] : [],
);

function takeTraffic([backend, service]: [string, HttpService]): Traffic {
  const { url, requestCount: count } = service;
  service.requestCount = 0;
  const requests = service.requests
    .splice(0)
    .map(({ method, path, query, headers }) => ({ method, path: `${path}?${query}`, headers }));
  return { backend, url, count, requests };
}

process.on('message', ({ change, backend }) => {
  if (!change) return process.send(services.map(takeTraffic));
  for (const [name, service] of services) if (name === (backend ?? name)) Object.assign(service, change);
  return process.send('done');
});
process.once('disconnect', () => facility.close().finally(() => process.exit()));
process.send(facility.env);
