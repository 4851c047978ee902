import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startFacility } from '../../src/simulator/index.js';
import { scratchFolder, spawnArgus, startArgus } from '../support/argus.js';
import { auditRecords } from '../support/audit.js';
import { spawnHttpArgus } from '../support/http-argus.js';

const CONFIRM = { 'x-argus-confirm-writes': 'true' };
const WRITE = { pv_name: 'SP', value: 12 };
let facility, puts;

beforeAll(async () => {
  const slow = { value: 0, onPut: () => new Promise((resolve) => setTimeout(resolve, 1000)) };
  const records = { SP: { value: 10, units: 'A', fields: { DRVL: 0, DRVH: 100 } }, SLOW: slow };
  facility = await startFacility({ iocs: [{ name: 'ps', records }] });
  puts = facility.iocs.ioc('ps').puts;
});
beforeEach(() => {
  facility.iocs.set('SP', 10);
  puts.length = 0;
});
afterAll(() => facility.close());

async function start(env = {}, options = {}) {
  const argus = await startArgus({ ...facility.env, ...env }, options);
  onTestFinished(argus.close);
  return argus;
}
const asUser = (id) => ({ headers: { ...CONFIRM, 'x-librechat-user-id': id } });

test('the first call previews, and the second writes once', async () => {
  const argus = await start({}, asUser('a'));
  const preview = await argus.call('set_pv', WRITE);
  expect(preview).toEqual({
    status: 'confirmation_required',
    action: 'Set SP from 10 A to 12 A',
    tool: 'set_pv',
    arguments: WRITE,
    confirmation_id: expect.stringMatching(/^confirm-[\w-]{12}$/),
    expires_in_seconds: 600,
    next_step: expect.any(String),
  });
  expect([puts, auditRecords(argus)]).toEqual([[], []]);

  const again = { confirmation_id: preview.confirmation_id, value: 12, pv_name: 'SP' };
  const answers = await Promise.all(Array.from({ length: 20 }, () => argus.call('set_pv', again)));
  expect(answers.filter(({ verified }) => verified)).toHaveLength(1);
  expect(answers.filter(({ code }) => code === 'confirmation_invalid')).toHaveLength(19);
  expect(puts).toHaveLength(1);
  expect(auditRecords(argus)).toMatchObject([
    { version: 1, event: 'intent', caller: 'librechat:a', confirmed: true, previous: 10, arguments: WRITE },
    { version: 1, event: 'outcome', result: { readback: 12 } },
  ]);
});

describe('an id is refused, and spent,', () => {
  async function expectRefused(argus, attempt, code = 'confirmation_invalid') {
    const { confirmation_id } = await argus.call('set_pv', WRITE);
    expect((await attempt(confirmation_id)).code).toBe(code);
    expect((await argus.call('set_pv', { ...WRITE, confirmation_id })).code).toBe('confirmation_invalid');
    expect(puts).toEqual([]);
  }

  test.each([
    ['with another value', 'set_pv', { ...WRITE, value: 13 }],
    ['with another tool', 'set_pv_value', { pv_name: 'SP', pv_value: '12' }],
  ])('%s', async (_how, tool, args) => {
    const argus = await start({}, asUser('a'));
    await expectRefused(argus, (confirmation_id) => argus.call(tool, { ...args, confirmation_id }));
  });

  test.each([
    ['from another user', 'a', 'b'],
    ['between two connections with an unexpanded identity', '{{LIBRECHAT_USER_ID}}', '{{LIBRECHAT_USER_ID}}'],
  ])('%s', async (_how, first, second) => {
    const argus = await start({}, asUser(first));
    const other = await argus.connect(asUser(second));
    await expectRefused(argus, (confirmation_id) => other.call('set_pv', { ...WRITE, confirmation_id }));
  });

  test('with arguments that are not valid', async () => {
    const argus = await start({}, asUser('a'));
    await expectRefused(
      argus,
      (confirmation_id) => argus.call('set_pv', { confirmation_id }),
      'validation_error',
    );
  });

  test('after 600 s', async () => {
    const argus = await start({}, asUser('a'));
    await expectRefused(argus, async (confirmation_id) => {
      const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 601_000);
      await new Promise((resolve) => setTimeout(resolve, 5));
      return argus.call('set_pv', { ...WRITE, confirmation_id }).finally(() => clock.mockRestore());
    });
  });

  test('when the step has more than doubled', async () => {
    const argus = await start({}, asUser('a'));
    await expectRefused(argus, (confirmation_id) => {
      facility.iocs.set('SP', 7.9);
      return argus.call('set_pv', { ...WRITE, confirmation_id });
    });
  });
});

test('a refreshed token is still the same caller', async () => {
  const jwt = (iat) =>
    ['{}', JSON.stringify({ iss: 'i', sub: 's', iat }), 'x']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
  const argus = await start({}, { headers: { ...CONFIRM, 'x-argus-user-token': jwt(1) } });
  const later = await argus.connect({ headers: { ...CONFIRM, 'x-argus-user-token': `Bearer ${jwt(2)}` } });
  const { confirmation_id } = await argus.call('set_pv', WRITE);
  expect((await later.call('set_pv', { ...WRITE, confirmation_id })).verified).toBe(true);
});

test.each(['sse', 'http'])('the header counts for each request on its own, over %s', async (kind) => {
  const server = await spawnHttpArgus(facility.env);
  onTestFinished(() => server.stop());
  const headers = {};
  const argus = await server.connect(kind, { headers });
  const schema = async () =>
    (await argus.client.listTools()).tools.find(({ name }) => name === 'set_pv_value').inputSchema;
  expect(Object.keys((await schema()).properties)).toEqual(['pv_name', 'pv_value']);
  expect((await argus.call('set_pv', WRITE)).verified).toBe(true);
  headers['X-Argus-Confirm-Writes'] = 'YES';
  expect(await schema()).toMatchObject({
    properties: { confirmation_id: { type: 'string' } },
    required: ['pv_name', 'pv_value'],
  });
  expect((await argus.call('set_pv', WRITE)).status).toBe('confirmation_required');
  expect(puts).toHaveLength(1);
  await argus.close();
});

describe('ask mode', () => {
  test.each([
    [{ action: 'accept', content: { confirm: true } }, 1],
    [{ action: 'accept', content: { confirm: false } }, 0],
    [{ action: 'accept', content: {} }, 0],
    [{ action: 'decline' }, 0],
    [{ action: 'cancel' }, 0],
  ])('the answer %j writes %i times', async (answer, writes) => {
    const argus = await start({ ARGUS_CONFIRM_WRITES: 'ask' }, { capabilities: { elicitation: {} } });
    const asked = [];
    argus.client.setRequestHandler(ElicitRequestSchema, ({ params }) => asked.push(params.message) && answer);
    const result = await argus.call('set_pv', WRITE);
    expect(asked).toEqual(['Set SP from 10 A to 12 A']);
    expect(result.code).toBe(writes ? undefined : 'confirmation_declined');
    expect(puts).toHaveLength(writes);
  });

  test('a client that cannot ask gets two steps', async () => {
    const argus = await start({ ARGUS_CONFIRM_WRITES: 'ask' });
    expect((await argus.confirmed('set_pv', WRITE)).verified).toBe(true);
  });
});

describe('the audit log', () => {
  test.each([
    ['the disk is full', (path) => symlinkSync('/dev/full', path)],
    ['it cannot be opened', (path) => mkdirSync(path)],
  ])('refuses the write when %s', async (_why, spoil) => {
    const argus = await start();
    spoil(join(argus.stateFolder, 'audit.jsonl'));
    expect((await argus.call('set_pv', WRITE)).code).toBe('audit_unavailable');
    expect(puts).toEqual([]);
  });

  test('is readable after a kill in mid-write', async () => {
    const argus = await spawnArgus(facility.env);
    const write = argus.call('set_pv', { pv_name: 'SLOW', value: 3 });
    await expect.poll(() => puts.length, { timeout: 5000 }).toBe(1);
    process.kill(argus.pid, 'SIGKILL');
    await expect(write).rejects.toThrow();
    expect(auditRecords(argus)).toMatchObject([
      { event: 'intent', previous: 0, intent: { pv: 'SLOW', value: 3 } },
    ]);
  });

  test('goes on after a torn line', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'audit.jsonl'), '{"version":1,"ti');
    await (await start({ ARGUS_STATE_DIR: folder })).call('set_pv', WRITE);
    const [, intent] = readFileSync(join(folder, 'audit.jsonl'), 'utf8').split('\n');
    expect(JSON.parse(intent).event).toBe('intent');
  });
});

test('no sequence of calls writes without an audit record, or without a confirmation that applied', async () => {
  const argus = await start();
  const clients = { plain: argus, a: await argus.connect(asUser('a')), b: await argus.connect(asUser('b')) };
  const step = fc.record({
    who: fc.constantFrom('plain', 'a', 'a', 'b'),
    value: fc.constantFrom(20, 20, 30, 500, 'x'),
    reuse: fc.option(fc.nat(2), { freq: 3 }),
  });
  let confirmedWrites = 0;
  await fc.assert(
    fc.property(fc.array(step, { minLength: 4, maxLength: 12 }), async (steps) => {
      const issued = [];
      for (const { who, value, reuse } of steps) {
        facility.iocs.set('SP', 10);
        puts.length = 0;
        const logged = auditRecords(argus).length;
        const offer = reuse === null ? undefined : issued.at(-1 - reuse);
        const answer = await clients[who].call('set_pv', {
          pv_name: 'SP',
          value,
          confirmation_id: offer?.id,
        });
        const isAgreed = offer ? !offer.spent && offer.who === who && offer.value === value : who === 'plain';
        if (offer) offer.spent = true;
        if (answer.confirmation_id) issued.push({ id: answer.confirmation_id, who, value });

        const expected = isAgreed && value <= 100 ? [value] : [];
        const intents = auditRecords(argus)
          .slice(logged)
          .filter(({ event }) => event === 'intent');
        expect(puts.map((put) => put.value)).toEqual(expected);
        expect(intents.map(({ intent }) => intent.value)).toEqual(expected);
        if (offer) confirmedWrites += expected.length;
      }
    }),
    { numRuns: 40 },
  );
  expect(confirmedWrites).toBeGreaterThan(0);
});
