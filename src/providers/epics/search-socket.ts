// The UDP socket that searches leave from, and that their replies come back to.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { messageOf } from '../../core/errors.js';
import type { Log } from '../../core/log.js';
import type { Endpoint } from './addresses.js';

const RECEIVE_BUFFER_BYTES = 4 * 1024 * 1024;

/** It listens only on loopback when all of `peers` are there. `receive` may throw on a malformed datagram. */
export async function openSearchSocket(
  peers: readonly Endpoint[],
  log: Log,
  receive: (datagram: Buffer, sender: Endpoint) => void,
): Promise<Socket> {
  // Only IP addresses reach the socket, so its own asynchronous look-up would be a detour.
  const socket = createSocket({
    type: 'udp4',
    lookup: (host, _options, done) => done(null, host, 4),
  }).unref();
  socket.on('error', (error) => log.debug({ error: messageOf(error) }, 'An EPICS search was not sent'));
  socket.on('message', (datagram, { address: host, port }) => {
    try {
      receive(datagram, { host, port });
    } catch (error) {
      log.debug({ host, port, error: messageOf(error) }, 'Ignored a malformed EPICS datagram');
    }
  });
  const isLocal = peers.every(({ host }) => /^127\.[\d.]+$/.test(host));
  const listening = once(socket, 'listening');
  socket.bind({ address: isLocal ? '127.0.0.1' : '0.0.0.0', exclusive: true });
  await listening;
  // Sites also list their subnets' broadcast addresses themselves.
  socket.setBroadcast(true);
  socket.setRecvBufferSize(RECEIVE_BUFFER_BYTES);
  return socket;
}
