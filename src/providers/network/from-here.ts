// Probes from this server.
import { execFile } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { systemCodeOf } from '../../core/errors.js';
import { SECOND } from '../../core/time.js';
import { TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import {
  GVCP_PORT,
  GVCP_READ_PRIVILEGE,
  gvcpOutcome,
  PING_INTERVAL_SECONDS,
  PROBE_TIMEOUT_SECONDS,
  pingOutcome,
} from './protocols.js';
import type { Probe, ProbeResult, Vantage } from './types.js';

const TIMEOUT_MS = PROBE_TIMEOUT_SECONDS * SECOND;

export const fromHere: Vantage = {
  async resolve(host, { signal }): Promise<string | undefined> {
    const lookingUp = lookup(host, { all: true }).catch(() => []);
    const found = await untilAborted(within(TIMEOUT_MS, lookingUp), signal);
    if (found === TIMED_OUT) return undefined;
    return (found.find(({ family }) => family === 4) ?? found[0])?.address;
  },

  probe: (probes, pings, { signal }) =>
    untilAborted(Promise.all(probes.map((probe) => run(probe, pings))), signal),
};

async function run({ ip, port, isCamera }: Probe, pings: number): Promise<ProbeResult> {
  const [ping, tcp, gvcp] = await Promise.all([
    sendPings(ip, pings),
    port === undefined ? undefined : tryPort(ip, port),
    isCamera ? askCamera(ip) : undefined,
  ]);
  return { ping, tcp, gvcp };
}

function sendPings(ip: string, count: number): Promise<ProbeResult['ping']> {
  const flags = process.platform === 'win32' ? ['-n', count] : ['-c', count, '-i', PING_INTERVAL_SECONDS];
  return new Promise((resolve) => {
    execFile('ping', [...flags.map(String), ip], { timeout: TIMEOUT_MS }, (error, stdout, stderr) =>
      resolve(pingOutcome(stdout + stderr, error?.killed === true)),
    );
  });
}

async function tryPort(ip: string, port: number): Promise<ProbeResult['tcp']> {
  const socket = connect({ host: ip, port });
  try {
    return (await within(TIMEOUT_MS, once(socket, 'connect'))) === TIMED_OUT ? 'no_reply' : 'open';
  } catch (error) {
    return systemCodeOf(error) === 'ECONNREFUSED' ? 'refused' : 'no_reply';
  } finally {
    socket.destroy();
  }
}

async function askCamera(ip: string): Promise<ProbeResult['gvcp']> {
  const socket = createSocket(isIPv6(ip) ? 'udp6' : 'udp4');
  try {
    socket.once('connect', () => socket.send(GVCP_READ_PRIVILEGE)).connect(GVCP_PORT, ip);
    const reply = await within(TIMEOUT_MS, once(socket, 'message'));
    return reply === TIMED_OUT ? 'no_reply' : gvcpOutcome(reply[0]);
  } catch {
    return 'no_reply';
  } finally {
    socket.close();
  }
}
