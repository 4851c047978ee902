// PV reads and writes through MCP, judged by what a real IOC holds afterwards.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder, startArgus } from '../support/argus.js';
import { startIoc } from './support/ioc.js';

const LONG_NAME = `SAFETY:${'LONG:'.repeat(8)}DOOR`;
const DB = `
record(ao, "SP") { field(VAL, 10) field(EGU, "A") field(DRVL, -20) field(DRVH, 20) field(PINI, YES) }
record(ao, "FREE") { field(VAL, 1) field(HOPR, 5) field(PINI, YES) }
record(longout, "COUNT") { field(VAL, 1) field(LOPR, 0) field(HOPR, 10) field(PINI, YES) }
record(int64out, "BIG") { field(VAL, 1) field(PINI, YES) }
record(mbbo, "MODE") { field(ZRST, "Off") field(ONST, "On") field(THST, "Local") field(VAL, 0) field(PINI, YES) }
record(stringout, "NOTE") { field(VAL, "old") field(PINI, YES) }
record(waveform, "TABLE") { field(FTVL, SHORT) field(NELM, 3) field(INP, [7]) field(PINI, YES) }
record(waveform, "POINTS") { field(FTVL, FLOAT) field(NELM, 3) }
record(waveform, "PATH") { field(FTVL, CHAR) field(NELM, 60) }
record(ao, "LOCKED") { field(VAL, 1) field(ASG, READONLY) field(PINI, YES) }
record(ao, "DISABLED") { field(VAL, 1) field(DISP, 1) field(PINI, YES) }
record(ai, "FRESH") {}
record(bo, "RESET") { field(ZNAM, "Idle") field(ONAM, "Reset") field(FLNK, "RESET:CLEAR") field(VAL, 0) }
record(longout, "RESET:CLEAR") { field(VAL, 0) field(OUT, "RESET NPP") }
record(ao, "LOOPED") { field(OMSL, closed_loop) field(DOL, "FREE NPP") field(PINI, YES) }
record(ao, "MOVE") { field(VAL, 0) field(FLNK, "MOVE:DELAY") }
record(calcout, "MOVE:DELAY") { field(CALC, "1") field(ODLY, 6) }
record(ao, "SAFETY:DOOR") { field(VAL, 1) field(PINI, YES) alias("INNOCENT") }
record(ao, "${LONG_NAME}") { field(VAL, 1) field(PINI, YES) alias("SHORT") }
record(ao, "SITE:BOUNDED") { field(VAL, 1) field(PINI, YES) alias("SITE:NICKNAME") }
record(ao, "SITE:RARE") { field(VAL, 1) field(PINI, YES) }
record(bo, "SITE:RARE:STOP") { field(VAL, 0) field(PINI, YES) }
`;
const ACF = 'ASG(DEFAULT) { RULE(1, WRITE) }\nASG(READONLY) { RULE(1, READ) }\n';
const SITE = `
version: 1
write_policy:
  allow: ["SITE:*", "SAFETY:*", INNOCENT, SHORT]
  deny: "safety:*door"
  rules:
    - { match: "SITE:BOUNDED", min: 0, max: 5, max_step: 2, allow_fields: [hihi] }
    - { match: "SITE:RARE*", rate: { writes: 1, seconds: 600 } }
`;

describe.each(['ca', 'pva'])('over %s', (protocol) => {
  let ioc, argus, env;
  beforeAll(async () => {
    ioc = await startIoc({ db: DB, acf: ACF, pva: true });
    env = protocol === 'ca' ? ioc.caEnv : ioc.pvaEnv;
    argus = await startArgus(env);
  });
  afterAll(() => Promise.all([argus.close(), ioc.close()]));

  async function expectRefused(client, pv_name, value, allowed) {
    const watched = pv_name.replace(/^\w+:\/\/|[{$].*/g, '');
    const before = await ioc.caget(watched);
    const answer = await client.call('set_pv', { pv_name, value });
    expect(answer).toMatchObject({ code: 'pv_write_rejected', message: expect.stringContaining(allowed) });
    expect(await ioc.caget(watched)).toBe(before);
  }

  test.each([
    ['SP', 12.5, '12.5'],
    ['SP.VAL', ' -2e1 ', '-20'],
    ['SP.DESC', 'Quadrupole', 'Quadrupole'],
    ['FREE', 500, '500'],
    ['COUNT', '2000', '2000'],
    ['MODE', 'local', 'Local'],
    ['MODE', 1, 'On'],
    ['NOTE', '5 µA', '5 \\xc2\\xb5A'],
    ['POINTS', '[0.1, 2, 3]', '3 0.1 2 3'],
  ])('writes %s = %j', async (pv_name, value, held) => {
    expect(await argus.call('set_pv', { pv_name, value })).toMatchObject({
      verified: true,
      outcome: 'written',
    });
    expect(await ioc.caget(pv_name)).toBe(held);
  });

  test('writes text to a byte array, and reads it back as text', async () => {
    const value = '/data/a/path/that/is/longer/than/forty/characters';
    expect(await argus.call('set_pv', { pv_name: 'PATH', value })).toMatchObject({
      verified: true,
      readback: value,
    });
    expect(await ioc.caget('-S', 'PATH')).toBe(value);
    expect((await argus.call('get_pv', { pv_name: 'PATH' })).text).toBe(value);
  });

  test.each([
    ['SP', 20.01, '-20 A to 20 A'],
    ['SP.VAL', -21, '-20 A to 20 A'],
    ...['1,5', '', ' ', '12 A', '0x10', 'NaN', '1e999', true, [1], []].map((value) => [
      'SP',
      value,
      'finite number',
    ]),
    ['COUNT', 1.5, 'whole number'],
    ['COUNT', 2 ** 31, '-2147483648 to 2147483647'],
    ['BIG', 1.5, 'whole number'],
    ['BIG', 2 ** 60, 'whole number'],
    ['MODE', 'Standby', '0 = "Off", 1 = "On", 3 = "Local"'],
    ['MODE', 2, '"Local"'],
    ['NOTE', 'µ'.repeat(20), '39 bytes'],
    ['SP.EGU', 'x'.repeat(16), '15 bytes'],
    ['PATH', 'x'.repeat(60), '59 bytes'],
    ['TABLE', [1, 2, 3, 4], '3 elements'],
    ['TABLE', [40_000], '32767'],
    ['POINTS', [1e39], '3.4e38'],
    ['LOCKED', 2, protocol === 'ca' ? 'no write access' : 'not permitted'],
    ['DISABLED', 2, 'DISP'],
    ['SP.{"dbnd":{"abs":1}}', 1, 'filter'],
    ...['DRVH', 'HIHI', 'HHSV', 'DISV', 'SIMM', 'OUT', 'FLNK', 'ASG', 'SCAN'].map((field) => [
      `SP.${field}`,
      '1',
      'guards',
    ]),
    ['MOVE:DELAY.CALC$', '0', 'guards'],
  ])('refuses %s = %j', (pv_name, value, allowed) => expectRefused(argus, pv_name, value, allowed));

  test('a 64-bit integer is written exactly, or not at all', async () => {
    const value = '9007199254740993';
    if (protocol === 'ca') return expectRefused(argus, 'BIG', value, 'pvAccess');
    expect(await argus.call('set_pv', { pv_name: 'BIG', value })).toMatchObject({
      verified: true,
      readback: value,
    });
    expect(await ioc.pvget('BIG')).toContain(value);
  });

  test("the site's policy holds for the record, whatever it is called", async () => {
    const guarded = await startArgus({
      ...env,
      ARGUS_SITE_FILE: join(scratchFolder({ 'site.yaml': SITE }), 'site.yaml'),
    });
    onTestFinished(guarded.close);
    for (const name of [
      'SAFETY:DOOR',
      `${protocol}://SAFETY:DOOR.VAL`,
      'INNOCENT',
      'INNOCENT.PROC',
      'SHORT',
    ]) {
      await expectRefused(guarded, name, 0, 'denies');
    }
    await expectRefused(guarded, 'FREE', 2, 'SITE:*');
    await expectRefused(guarded, 'SITE:NICKNAME', -0.5, '0 to 5');
    await expectRefused(guarded, 'SITE:BOUNDED', 3.5, 'largest step is 2');
    const write = async (pv_name, value) => (await guarded.call('set_pv', { pv_name, value })).verified;
    expect([
      await write('SITE:BOUNDED', 3),
      await write('SITE:BOUNDED.HIHI', 9),
      await write('SITE:RARE', 2),
    ]).toEqual([true, true, true]);
    await expectRefused(guarded, 'SITE:RARE.VAL', 3, '1 per 600 s');
    expect([await write('SITE:RARE:STOP', 1), await write('SITE:RARE:STOP', 1)]).toEqual([true, true]);
  });

  test('a command that resets itself, and a value that is overwritten, are told apart', async () => {
    expect(await argus.call('set_pv', { pv_name: 'RESET', value: 'Reset' })).toMatchObject({
      outcome: 'reset',
      verified: false,
      readback: 'Idle',
    });
    expect(await argus.call('set_pv', { pv_name: 'LOOPED', value: 77 })).toMatchObject({
      outcome: 'differs',
      verified: false,
    });
    expect((await argus.call('set_pv_value', { pv_name: 'LOOPED', pv_value: '77' })).code).toBe(
      'epics_error',
    );
  });

  test('a long move is in progress, and a second write during it stalls no read', async () => {
    expect(await argus.call('set_pv', { pv_name: 'MOVE', value: 1 })).toMatchObject({
      outcome: 'in_progress',
      verified: false,
    });
    expect(await argus.call('set_pv', { pv_name: 'MOVE', value: 2 })).toMatchObject({
      outcome: 'in_progress',
      readback: 2,
    });
    // The read is answered while the delay that both writes started still runs.
    expect((await argus.call('get_pv', { pv_name: 'MOVE:DELAY.DLYA' })).value).toBe(1);
  });

  test('the legacy tools keep their exact replies', async () => {
    const written = await argus.raw('set_pv_value', { pv_name: 'MODE', pv_value: 'On', extra: 1 });
    expect(written).toEqual({
      content: [
        { type: 'text', text: '{"status":"success","message":"Successfully set PV \'MODE\' value to: On"}' },
      ],
    });
    expect(await argus.call('get_pv_value', { pv_name: 'MODE' })).toEqual({
      status: 'success',
      value: protocol === 'ca' ? 1 : 'On',
    });
    const refused = await argus.raw('set_pv_value', { pv_name: 'SP', pv_value: '99' });
    expect(refused).toEqual({
      content: [{ type: 'text', text: expect.stringContaining('pv_write_rejected') }],
    });
    const { info } = await argus.call('get_pv_info', { pv_name: 'SP' });
    expect(Object.keys(info)).toHaveLength(15);
    expect(info).toMatchObject(
      protocol === 'ca'
        ? { native_type: 'double', units: 'A', access: 'read=True, write=True', element_count: 1 }
        : { native_type: 'float', units: 'A', control_limits: [-20, 20], access: null },
    );
  });

  test('a record that was never processed gives no reading and no time', async () => {
    const reading = await argus.call('get_pv', { pv_name: 'FRESH' });
    expect(reading).toMatchObject({ value: null, timestamp: null, severity: 'INVALID', status_field: 'UDF' });
    expect(await argus.call('get_pv', { pv_names: ['FRESH', 'LOCKED', 'NOBODY'] })).toMatchObject({
      values: { FRESH: null, LOCKED: 1 },
      never_processed: ['FRESH'],
      not_answering: ['NOBODY'],
    });
  });

  test('a write to a frozen IOC is never sent late', async () => {
    ioc.freeze();
    // A signal takes a moment to reach all of the IOC's threads.
    await setTimeout(100);
    const answer = await argus.call('set_pv', { pv_name: 'COUNT', value: 3 }).finally(ioc.thaw);
    expect(answer.code).toBe('epics_timeout');
    expect(await ioc.caget('COUNT')).toBe('2000');
  });
});
