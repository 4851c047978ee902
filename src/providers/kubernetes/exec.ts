// Runs a command in a pod over a WebSocket. The first byte of each message names its stream.
import type { WebSocket } from 'undici';
import { BackendError } from '../../core/errors.js';
import { MEGABYTE } from '../../core/files.js';
import { SECOND } from '../../core/time.js';
import { TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import type { RestRequest } from '../http/requests.js';
import type { KubernetesApi } from './api.js';
import { type CommandResult, KUBERNETES } from './types.js';

const PROTOCOL = 'v4.channel.k8s.io';
const STDOUT = 1;
const STATUS = 3;
const MAX_OUTPUT_BYTES = 4 * MEGABYTE;

export async function execute(
  api: KubernetesApi,
  request: RestRequest & { timeoutMs: number },
): Promise<CommandResult> {
  const [{ WebSocket }, connection] = await Promise.all([import('undici'), api.connection(request)]);
  const headers = Object.entries(connection.headers).flatMap(([name, value]): [string, string][] =>
    value ? [[name, value]] : [],
  );
  const socket = new WebSocket(connection.rest.urlOf(request.path, request.query), {
    protocols: [PROTOCOL],
    headers,
    dispatcher: await connection.dispatcher(),
  });
  const result = await within(request.timeoutMs, untilAborted(collect(socket), request.signal)).finally(() =>
    socket.close(),
  );
  if (result === TIMED_OUT) {
    throw new BackendError(
      KUBERNETES,
      'timeout',
      `The command in the pod did not end within ${request.timeoutMs / SECOND} s.`,
    );
  }
  if (result) return result;
  // A WebSocket does not tell why it was refused. The same request without the upgrade does, and runs nothing.
  await api.send({ ...request, expect: [400] });
  throw new BackendError(
    KUBERNETES,
    'error',
    "Kubernetes could not run a command in the pod. Check the pod's node.",
  );
}

/** Undefined when the connection ends before the command's status has come. */
function collect(socket: WebSocket): Promise<CommandResult | undefined> {
  const output: Buffer[] = [];
  let length = 0;
  socket.binaryType = 'arraybuffer';
  return new Promise((resolve) => {
    socket.addEventListener('error', () => resolve(undefined));
    socket.addEventListener('close', () => resolve(undefined));
    socket.addEventListener('message', ({ data }) => {
      const message = Buffer.from(data);
      const body = message.subarray(1);
      length += body.length;
      if (message[0] === STDOUT && length <= MAX_OUTPUT_BYTES) output.push(body);
      if (message[0] !== STATUS || body.length === 0) return;
      resolve({ output: Buffer.concat(output).toString(), exitCode: exitCodeOf(body.toString()) });
    });
  });
}

function exitCodeOf(status: string): number | undefined {
  if (/"status":\s*"Success"/.test(status)) return 0;
  const [, code] = /"reason":\s*"ExitCode",\s*"message":\s*"(\d+)"/.exec(status) ?? [];
  return code ? Number(code) : undefined;
}
