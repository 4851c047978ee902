import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { type FacilitySpec, startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

/** ARGUS on a simulated facility, for the length of one test. */
export async function open<Spec extends FacilitySpec>(spec: Spec, env: Record<string, string> = {}) {
  const facility = await startFacility(spec);
  const argus = await startArgus({ ...facility.env, ...env });
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  return { facility, argus, iocs: argus.runtime.services.iocs };
}

export function barePod(name: string, labels: Record<string, string>, metadata = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'beamline', uid: `uid-${name}`, labels, ...metadata },
    spec: { containers: [{ name: 'main', image: 'registry.invalid/main' }] },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

/** A TCP port on loopback that stands for a piece of hardware, for the length of one test. */
export async function hardware() {
  const device = { port: 0, connections: 0, switchOff: () => server.close() };
  const server = createServer((socket) => {
    device.connections++;
    socket.on('error', () => {}).unref();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  device.port = (server.address() as { port: number }).port;
  onTestFinished(() => void server.close());
  return device;
}
