import type { IncomingMessage, ServerResponse } from 'node:http';

const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** A request that is turned away before it reaches MCP. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

/** 404 is what makes a client start a new connection after a restart. */
export function unknownConnection(): HttpRefusal {
  return new HttpRefusal(404, 'This connection is not known here any more. Connect again.');
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendRefusal(response: ServerResponse, { status, message, headers }: HttpRefusal): void {
  sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code: -32000, message } }, headers);
}

export async function readJsonBody(request: IncomingMessage): Promise<unknown> {
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
    throw new HttpRefusal(415, 'Send the message as application/json.');
  }
  const body = await readBody(request);
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new HttpRefusal(400, 'The body is not JSON.');
  }
}

function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(new HttpRefusal(413, `A message may have at most ${MAX_MESSAGE_BYTES} bytes.`));
    if (Number(request.headers['content-length']) > MAX_MESSAGE_BYTES) return refuse();
    const chunks: Buffer[] = [];
    let length = 0;
    // The rest of an oversized body is read and dropped, so that its sender gets to see the refusal.
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length > MAX_MESSAGE_BYTES) refuse();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new HttpRefusal(400, 'The request broke off.')));
  });
}
