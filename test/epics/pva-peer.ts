// The server's side of pvAccess, written from the specification apart from the client's codec.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Type code, and the DataView setter with its width. */
const NUMBERS = {
  int8: [0x20, 'Int8', 1],
  int16: [0x21, 'Int16', 2],
  int32: [0x22, 'Int32', 4],
  int64: [0x23, 'BigInt64', 8],
  uint8: [0x24, 'Uint8', 1],
  uint16: [0x25, 'Uint16', 2],
  uint32: [0x26, 'Uint32', 4],
  uint64: [0x27, 'BigUint64', 8],
  float32: [0x42, 'Float32', 4],
  float64: [0x43, 'Float64', 8],
} as const;
const OTHER_CODES = { boolean: 0x00, string: 0x60, any: 0x82 };

/** A type is a name such as `int32`, `{ array }`, `{ id, fields }` or `{ union }`. A union's value is `[member, value]`, and that of `any` is `[type, value]`. */
export function peerEncoding(isLittleEndian: boolean) {
  const definedTypes = new Map<object, number>();
  const number = (type: string, value): number[] => {
    const [, setter, width] = NUMBERS[type];
    const view = new DataView(new ArrayBuffer(width));
    view[`set${setter}`](0, value, isLittleEndian);
    return [...new Uint8Array(view.buffer)];
  };
  const size = (count: number) => (count < 254 ? [count] : [254, ...number('int32', count)]);
  const string = (text: string) => [...size(Buffer.byteLength(text)), ...Buffer.from(text)];
  const codeOf = (type) => NUMBERS[type]?.[0] ?? OTHER_CODES[type];

  function describe(type): number[] {
    if (typeof type === 'string') return [codeOf(type)];
    if (typeof type.array === 'string') return [codeOf(type.array) | 0x08];
    if (type.array) return [type.array.union ? 0x89 : 0x88, ...describe(type.array)];
    if (definedTypes.has(type)) return [0xfe, ...number('uint16', definedTypes.get(type))];
    const id = definedTypes.size + 1;
    definedTypes.set(type, id);
    const members = Object.entries(type.fields ?? type.union);
    const start = [
      0xfd,
      ...number('uint16', id),
      type.union ? 0x81 : 0x80,
      ...string(type.id ?? ''),
      ...size(members.length),
    ];
    return [...start, ...members.flatMap(([name, member]) => [...string(name), ...describe(member)])];
  }

  function data(type, value): number[] {
    if (type === 'string') return string(value);
    if (type === 'boolean') return [value ? 7 : 0];
    if (type === 'any') return value ? [...describe(value[0]), ...data(value[0], value[1])] : [0xff];
    if (typeof type === 'string') return number(type, value);
    if (type.fields) return Object.entries(type.fields).flatMap(([name, field]) => data(field, value[name]));
    if (type.union)
      return value
        ? [Object.keys(type.union).indexOf(value[0]), ...data(type.union[value[0]], value[1])]
        : [0xff];
    const isScalar = typeof type.array === 'string' && type.array !== 'any';
    const element = (item) =>
      isScalar ? data(type.array, item) : item ? [1, ...data(type.array, item)] : [0];
    return [...size(value.length), ...value.flatMap(element)];
  }

  const header = (flags: number, command: number, length: number) => [
    ...[0xca, 2, flags | 0x40 | (isLittleEndian ? 0 : 0x80), command],
    ...number('uint32', length),
  ];

  /** In segments of `segmentBytes`, with a control message after each. */
  function message(command: number, payload: number[], segmentBytes = Infinity): Buffer {
    if (payload.length <= segmentBytes)
      return Buffer.from([...header(0, command, payload.length), ...payload]);
    const bytes: number[] = [];
    for (let start = 0; start < payload.length; start += segmentBytes) {
      const segment = payload.slice(start, start + segmentBytes);
      const flags = (start > 0 ? 0x20 : 0) | (start + segmentBytes < payload.length ? 0x10 : 0);
      bytes.push(...header(flags, command, segment.length), ...segment, ...header(1, 0, 0));
    }
    return Buffer.from(bytes);
  }
  return { number, string, describe, data, header, message };
}

/** A TCP server on loopback for one test. Returns its address. */
export async function serveTcp(onConnection: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

/**
 * A big-endian name server that also serves its PVs, in small segments. Like pvDatabase, it sends the whole
 * structure only in a get's first reply, and then nothing that has not changed.
 */
export async function startPvaPeer(
  pvs: Record<string, { type: object; value: object; oversized?: boolean; neverOpens?: boolean }>,
  { latencyMs = 0, freezesAt = '' } = {},
) {
  const names = Object.keys(pvs);
  const puts: Buffer[] = [];
  const channels = { open: 0, mostOpen: 0, everOpened: 0, echoes: 0 };
  const address = await serveTcp((socket) => {
    const wire = peerEncoding(false);
    const int = (value: number) => wire.number('uint32', value);
    const send = (command: number, payload: number[]) => socket.write(wire.message(command, payload, 24));
    let isFrozen = false;
    const answeredGets = new Set<number>();

    function search(payload: Buffer) {
      for (let offset = 33; offset < payload.length; offset += 5 + payload[offset + 4]) {
        const name = payload.toString('utf8', offset + 5, offset + 5 + payload[offset + 4]);
        const id = payload.subarray(offset, offset + 4);
        isFrozen ||= name === freezesAt;
        if (name in pvs) send(4, [...Buffer.alloc(34), ...wire.string('tcp'), 1, 0, 1, ...id]);
      }
    }
    function operate(command: number, payload: Buffer) {
      const pv = pvs[names[payload.readUInt32BE(0)]];
      const id = payload.readUInt32BE(4);
      const start = [...int(id), payload[8], 0xff];
      if (payload[8] & 0x08) return send(command, [...start, ...wire.describe(pv.type)]);
      if (command === 11) puts.push(payload.subarray(9));
      if (command === 11) return send(command, start);
      if (pv.oversized) return socket.write(Buffer.from([...wire.header(0, command, 2 ** 30), ...start]));
      send(command, answeredGets.has(id) ? [...start, 0] : [...start, 1, 1, ...wire.data(pv.type, pv.value)]);
      answeredGets.add(id);
    }
    function open(name: string, id: Buffer) {
      if (pvs[name].neverOpens) return;
      channels.everOpened++;
      channels.mostOpen = Math.max(channels.mostOpen, ++channels.open);
      send(7, [...id, ...int(names.indexOf(name)), 0xff]);
    }
    function echo() {
      channels.echoes++;
      send(2, []);
    }
    function handle(command: number, payload: Buffer) {
      if (isFrozen) return;
      if (command === 1) send(9, [0xff]);
      if (command === 2) echo();
      if (command === 3) search(payload);
      if (command === 7) open(payload.toString('utf8', 7), payload.subarray(2, 6));
      if (command === 8) channels.open--;
      if (command === 10 || command === 11) operate(command, payload);
    }

    let received = Buffer.alloc(0);
    function receive(chunk: Buffer) {
      received = Buffer.concat([received, chunk]);
      while (received.length >= 8 && received.length >= 8 + received.readUInt32BE(4)) {
        const end = 8 + received.readUInt32BE(4);
        handle(received[3], received.subarray(8, end));
        received = received.subarray(end);
      }
    }
    socket.on('data', (chunk) => (latencyMs ? setTimeout(receive, latencyMs, chunk) : receive(chunk)));
    socket.write(Buffer.from(wire.header(1, 2, 0)));
    send(1, [...int(16_384), 0x7f, 0xff, 1, ...wire.string('anonymous')]);
  });
  return { env: { EPICS_PVA_NAME_SERVERS: address }, puts, channels };
}
