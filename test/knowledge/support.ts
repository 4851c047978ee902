import { onTestFinished } from 'vitest';
import { startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

/** A simulated facility and ARGUS on it, both for the length of one test. */
export async function serve(spec, env = {}) {
  const facility = await startFacility(structuredClone(spec));
  const argus = await startArgus({ ...facility.env, ...env });
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  return { ...facility, argus };
}

export async function toolNames(argus) {
  return (await argus.client.listTools()).tools.map(({ name }) => name);
}

/** The arguments of each call of one hub tool, so far. */
export function hubCalls(hub, tool: string) {
  return hub.service.requests
    .map(({ body }) => JSON.parse(body.toString()).params)
    .filter((params) => params?.name === tool)
    .map((params) => params.arguments);
}

export function signedIn(argus, token: string) {
  return argus.connect({ headers: { 'X-Argus-User-Token': token } });
}
