import { UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MINUTE, SECOND } from '../../src/core/time.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { controlRoom } from './support.js';

const draft = { title: 'Beam lost', text: '**QF12** tripped', logbooks: ['OPERATIONS'], tags: ['Alarm'] };
const signedIn = (token: string) => ({ headers: { 'x-argus-user-token': token } });
const writesTo = (olog) => olog.service.requests.filter(({ method }) => method !== 'GET');

/** Gives the service a fault for the requests that `isHit` picks. */
function failWhen(service, fault: string, isHit) {
  let isOn = true;
  Object.defineProperty(service, 'fault', {
    get: () => (isOn && isHit(service.requests.at(-1)) ? fault : undefined),
  });
  return () => {
    isOn = false;
  };
}

describe('create_logbook_entry', () => {
  test('previews, then writes once as the signed-in user and reads back', async () => {
    const { argus, olog } = await controlRoom(
      { olog: { tokens: { 'token-1': 'shift-leader' } } },
      { ARGUS_CONFIRM_WRITES: 'always' },
    );
    const user = await argus.connect(signedIn('token-1'));
    expect((await user.call('create_logbook_entry', draft)).action).toMatch(
      /operations.*signed-in user.*QF12/,
    );
    expect(olog.entries).toEqual([]);
    expect(await user.confirmed('create_logbook_entry', draft)).toMatchObject({
      id: '1',
      author: 'shift-leader',
      text: draft.text,
      logbooks: ['operations'],
      tags: ['alarm'],
      verified: true,
    });
    expect(olog.entries).toHaveLength(1);
  });

  test('never falls back to the account when a sign-in is bad', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    const expired = new UnsecuredJWT({ sub: 'operator' }).setExpirationTime(1000).encode();
    for (const token of [expired, 'revoked']) {
      const user = await argus.connect(signedIn(token));
      expect((await user.call('create_logbook_entry', draft)).code).toBe('sign_in_expired');
    }
    expect(olog.entries).toEqual([]);
    expect(writesTo(olog)).toHaveLength(1);
  });

  test.each([
    ['', 'sign_in_expired'],
    ['wrong-password', 'logbook_refused'],
  ])('with the password "%s" and no token it gives %s', async (password, code) => {
    const { argus } = await controlRoom({ olog: {} }, { LOGBOOK_PASSWORD: password });
    const result = await argus.call('create_logbook_entry', draft);
    expect(result).toMatchObject({ code, message: expect.stringContaining('LOGBOOK_USERNAME') });
  });

  test('lists the logbooks when one is unknown', async () => {
    const { argus } = await controlRoom({ olog: { logbooks: ['RF', 'Vacuum'] } });
    const result = await argus.call('create_logbook_entry', draft);
    expect(result).toMatchObject({ code: 'logbook_refused', message: expect.stringContaining('RF, Vacuum') });
  });

  test('an Olog that does not list its tags still takes a tagged entry', async () => {
    const stored = { id: 1, title: draft.title, source: draft.text, tags: [{ name: 'Alarm' }] };
    const olog = await serveHttp(({ path }) => {
      if (path === '/Olog/tags') return { status: 404 };
      return { body: path === '/Olog/logbooks' ? [{ name: 'operations' }] : stored };
    });
    onTestFinished(olog.close);
    const { argus } = await controlRoom({}, { LOGBOOK_BASE_URL: olog.url });
    const user = await argus.connect(signedIn('token-1'));
    expect(await user.call('create_logbook_entry', draft)).toMatchObject({ id: '1', tags: ['Alarm'] });
  });

  test('the same entry can be written twice on purpose', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    stopClock();
    await argus.call('create_logbook_entry', draft);
    await argus.call('create_logbook_entry', draft);
    expect(olog.entries).toHaveLength(2);
  });

  test('finds an entry that was stored before a 500, also when called again', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    olog.failsAfterSaving = true;
    expect(await argus.call('create_logbook_entry', draft)).toMatchObject({ id: '1', verified: true });
    expect((await argus.call('create_logbook_entry', draft)).note).toMatch(/not written again/);
    expect(writesTo(olog)).toHaveLength(1);
  });

  test('an entry that is found after an unclear answer is verified only if all of it matches', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    olog.add({ title: draft.title, text: draft.text, logbooks: ['operations'], tags: [] });
    failWhen(olog.service, 'error', ({ method }) => method === 'PUT');
    expect(await argus.call('create_logbook_entry', draft)).toMatchObject({
      verified: false,
      note: expect.stringContaining('differs in: tags'),
    });
  });

  test('after a lost reply and an outage, calling again makes no duplicate', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    const recover = failWhen(olog.service, 'truncate', () => writesTo(olog).length > 0);
    expect((await argus.call('create_logbook_entry', draft)).message).toMatch(/Outcome unknown/);
    recover();
    expect(await argus.call('create_logbook_entry', draft)).toMatchObject({ id: '1', verified: true });
    expect(writesTo(olog)).toHaveLength(1);
  });

  test('after a timeout, it writes again only once the first request can no longer land', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    const recover = failWhen(olog.service, 'hang', ({ method }) => method === 'PUT');
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const unanswered = argus.call('create_logbook_entry', draft);
    await vi.waitUntil(() => writesTo(olog).length > 0, 5000);
    vi.advanceTimersByTime(10 * SECOND);
    expect((await unanswered).code).toBe('logbook_timeout');
    vi.useRealTimers();
    recover();
    expect((await argus.call('create_logbook_entry', draft)).message).toMatch(/may still store it/);
    expect(olog.entries).toEqual([]);
    stopClock(Date.now() + 2 * MINUTE);
    expect(await argus.call('create_logbook_entry', draft)).toMatchObject({ id: '1', verified: true });
  });

  test('an entry that cannot be read back is written, but not verified', async () => {
    const { argus, olog } = await controlRoom({ olog: {} });
    failWhen(olog.service, 'error', ({ path }) => path === '/Olog/logs/1');
    expect(await argus.call('create_logbook_entry', draft)).toMatchObject({
      status: 'success',
      verified: false,
    });
  });
});

function stopClock(now = Date.now()) {
  vi.useFakeTimers({ toFake: ['Date'], now });
  onTestFinished(() => vi.useRealTimers());
}

describe('update_logbook_entry', () => {
  const text = '# Notes\n**Camera** login:\npassword: hunter2hunter2\nEnd';
  const original = {
    id: 7,
    title: 'Camera',
    text,
    tags: ['vision'],
    level: 'Problem',
    attachments: ['a.png'],
  };
  const start = (env = {}) => controlRoom({ olog: { entries: [original], version: '6.1.0' } }, env);

  test('keeps all that it does not change', async () => {
    const { argus, olog } = await start();
    olog.entries[0].properties = [{ name: 'Shift', attributes: [{ name: 'crew', value: 'B' }] }];
    const before = structuredClone(olog.entries[0]);
    const result = await argus.call('update_logbook_entry', {
      entry_id: 'OLOG-BTF-7',
      title: 'Camera fixed',
    });
    expect(result).toMatchObject({ title: 'Camera fixed', verified: true });
    expect(olog.entries).toEqual([
      { ...before, title: 'Camera fixed', owner: 'argus', modifyDate: expect.any(Number) },
    ]);
  });

  test('an addition to the text as it was shown keeps the hidden part', async () => {
    const { argus, olog } = await start();
    const shown = await argus.call('get_logbook_entry', { entry_id: '7' });
    const result = await argus.call('update_logbook_entry', {
      entry_id: '7',
      text: `${shown.text}\nMore`,
      tags: [],
    });
    expect(olog.entries[0]).toMatchObject({ source: `${text}\nMore`, tags: [] });
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  test('secrets that only their surroundings give away survive an edit', async () => {
    const { argus, olog } = await start();
    const table = '| Host | Password |\n|---|---|\n| ps1 | letmein |\n| ps2 | opensesame |';
    const alike = 'ps1\npassword: letmein\nps2\npassword: opensesame';
    const edits = [
      [table, (shown) => shown.replace('Host', 'Supply')],
      [alike, (shown) => `Fixed.\n${shown}\nMore`],
    ] as const;
    for (const [source, edit] of edits) {
      olog.entries[0].source = source;
      const shown = await argus.call('get_logbook_entry', { entry_id: '7' });
      expect(shown.text).not.toMatch(/letmein|opensesame/);
      await argus.call('update_logbook_entry', { entry_id: '7', text: edit(shown.text) });
      expect(olog.entries[0].source).toBe(edit(source));
    }
    olog.entries[0].source = table;
    const { text: shown } = await argus.call('get_logbook_entry', { entry_id: '7' });
    const revealing = { entry_id: '7', text: shown.replace('Password', 'Note') };
    expect((await argus.call('update_logbook_entry', revealing)).code).toBe('validation_error');
    expect(olog.entries[0].source).toBe(table);
  });

  test('stores neither the redaction marker nor an excerpt over real text', async () => {
    const { argus, olog } = await start();
    olog.add({ id: 8, title: 'Long', text: 'A long report. '.repeat(1000) });
    const [excerpt] = (await argus.call('search_logbook', { query: 'long' })).entries;
    for (const edit of [
      { entry_id: '7', text: 'The password is [redacted]' },
      { entry_id: '8', text: `Update: fixed.\n${excerpt.text}` },
    ]) {
      expect((await argus.call('update_logbook_entry', edit)).code).toBe('validation_error');
    }
    expect(writesTo(olog)).toEqual([]);
  });

  test('is refused when the entry changed since the preview', async () => {
    const { argus, olog } = await start({ ARGUS_CONFIRM_WRITES: 'always' });
    const edit = { entry_id: '7', text: 'Mine' };
    const { confirmation_id } = await argus.call('update_logbook_entry', edit);
    olog.entries[0].source = 'Theirs';
    const result = await argus.call('update_logbook_entry', { ...edit, confirmation_id });
    expect(result.code).toBe('confirmation_invalid');
    expect(olog.entries[0].source).toBe('Theirs');
  });

  test.each([
    [{}, 'validation_error'],
    [{ tags: ['nonsense'] }, 'logbook_refused'],
    [{ logbooks: [] }, 'validation_error'],
    [{ title: 'Camera' }, undefined],
  ])('writes nothing for %o', async (changes, code) => {
    const { argus, olog } = await start();
    expect((await argus.call('update_logbook_entry', { entry_id: '7', ...changes })).code).toBe(code);
    expect(writesTo(olog)).toEqual([]);
  });

  test.each([
    ['truncate', { verified: true }],
    ['refuse', { message: expect.stringContaining('Outcome unknown') }],
  ])('after the fault %s, the entry itself tells the outcome', async (fault, expected) => {
    const { argus, olog } = await start();
    failWhen(olog.service, fault, ({ method }) => method === 'POST');
    expect(await argus.call('update_logbook_entry', { entry_id: '7', title: 'New' })).toMatchObject(expected);
    expect(writesTo(olog)).toHaveLength(1);
  });
});
