import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PDFDocument } from 'pdf-lib';
import { expect, test } from 'vitest';
import { scratchFolder, spawnArgus } from '../support/argus.js';
import { serve } from './support.js';

async function pdfOf(...pages: string[]) {
  const pdf = await PDFDocument.create();
  for (const text of pages) pdf.addPage().drawText(text, { x: 40, y: 700, size: 12 });
  return pdf.save();
}

async function library(files) {
  const { argus, documents } = await serve({ documents: { files } });
  const search = (query, more = {}) => argus.call('search_documentation', { query, ...more });
  const sources = async (query, more = {}) =>
    (await search(query, more)).results.map((doc) => doc.source_path);
  return { search, sources, folder: documents.folder };
}

test('each format is cited by file and heading or page', async () => {
  const { sources, search } = await library({
    'magnets/quads.md':
      '---\nowner: magnets\n---\n# Quadrupoles\n\n## Cooling\n\nBleed the <PREFIX> manifold.\n\n```sh\n# not a heading\nflush\n```\n\n## Spares',
    'NOTES.TXT': Buffer.from('\ufeffThe klystron warms up slowly.\r\n', 'utf16le'),
    'vacuum.rst':
      '======\nVacuum\n======\n\nBake-out\n--------\n\nHeat the bellows.\n\nGauges\n------\n\nDegas weekly.',
    'rf.html':
      '<head><script>var hidden</script></head><h1>RF</h1><h2>Trips &amp; <b>arcs</b></h2><table><tr><td>waveguide<td>window</table>',
    'supply.pdf': await pdfOf('Contents', 'Replace the crowbar fuse.'),
  });
  expect(await sources('manifold')).toEqual(['magnets/quads.md (Quadrupoles > Cooling)']);
  expect(await sources('flush')).toEqual(['magnets/quads.md (Quadrupoles > Cooling)']);
  expect(await sources('spares')).toEqual(['magnets/quads.md (Quadrupoles > Spares)']);
  expect(await sources('klystrons')).toEqual(['NOTES.TXT']);
  expect(await sources('degas')).toEqual(['vacuum.rst (Vacuum > Gauges)']);
  expect(await sources('window')).toEqual(['rf.html (RF > Trips & arcs)']);
  expect(await sources('crowbar')).toEqual(['supply.pdf (page 2)']);
  expect(await search('hidden')).toEqual({ status: 'success', results: [] });
  expect((await search('manifold')).results[0].excerpt).toContain('Bleed the <PREFIX> manifold.');
});

test('a device is found inside a PV name and in its other spellings, and never as a part of another', async () => {
  const { sources } = await library({
    'a.txt': 'Watch SR:QF12:I while ramping.',
    'b.txt': 'Watch SR:QF1:I while ramping.',
    'c.txt': 'QF-120 is a spare.',
  });
  for (const query of ['QF12', 'qf12', 'QF-12', 'qf 12', 'SR:QF12:I'])
    expect(await sources(query)).toEqual(['a.txt']);
  expect(await sources('QF1')).toEqual(['b.txt']);
  expect(await sources('QF120')).toEqual(['c.txt']);
  expect(await sources('SR:QF13:I')).toEqual([]);
  expect(await sources('ramping', { device: 'QF1', top_k: 1 })).toEqual(['b.txt']);
});

test('a rare word outranks a repeated common one, and question words count for nothing', async () => {
  const filler = Object.fromEntries(
    [1, 2, 3, 4, 5].map((n) => [`${n}.txt`, 'What is the magnet? How is the magnet?']),
  );
  const { sources } = await library({ ...filler, 'rare.txt': 'Degauss before use.' });
  expect((await sources('how is the magnet degaussed'))[0]).toBe('rare.txt');
});

test('the excerpt is the part that matches, without its secrets', async () => {
  const padding = 'Nothing of note is written in this sentence. '.repeat(15);
  const { search } = await library({
    'long.md': `${padding}Reset the chiller.\n\n**Password:** hunter22\n\n${padding}`,
  });
  const [{ excerpt }] = (await search('chiller')).results;
  expect(excerpt).toContain('Reset the chiller. Password: [redacted]');
  expect(excerpt.length).toBeLessThanOrEqual(400);
  expect((await search('hunter22')).results).toEqual([]);
});

test.each([
  ['a.md', '| Host | Password | Rack |\n|---|---|---|\n| ps1 | `let\\|mein` | R3 |\n| ps2 | letmein | R4 |'],
  ['b.md', '| Password | Host |\n|---|---|\n| letmein | ps1 in R3 |'],
  [
    'c.html',
    '<table>\n<tr>\n<td><p>Host</p>\n<td><p>Password</p>\n<td>Rack\n<tr>\n<td>ps1<br>old\n<td><p>letmein</p><td>R3</table>',
  ],
  ['d.html', '<h2>ps1 in R3</h2><p>ps1 in R3</p><dl><dt>Password</dt>\n<dd>letmein</dd></dl>'],
  [
    'e.rst',
    '====  ========  ====\nHost  Password  Rack\n====  ========  ====\nps1   letmein   R3\n====  ========  ====',
  ],
])('a password in a table of %s is hidden, and the other cells stay', async (file, text) => {
  const { search } = await library({ [file]: text });
  const [{ excerpt }] = (await search('ps1')).results;
  expect(excerpt).toContain('R3');
  expect(excerpt).toContain('[redacted]');
  expect(excerpt).not.toContain('mein');
});

test('a password that stands alone under its heading is hidden', async () => {
  const { search } = await library({ 'a.md': '# Camera\n\n## Admin password\n\n`Adm1n2024`' });
  expect((await search('camera')).results).toMatchObject([{ excerpt: '[redacted]' }]);
});

test('changed, added and removed files are noticed by the next search', async () => {
  const { sources, folder } = await library({ 'a.md': 'alpha', 'b.md': 'beta' });
  expect(await sources('alpha')).toEqual(['a.md']);
  writeFileSync(join(folder, 'a.md'), 'gamma');
  expect(await sources('alpha')).toEqual([]);
  mkdirSync(join(folder, 'new'));
  writeFileSync(join(folder, 'new/c.md'), 'delta');
  rmSync(join(folder, 'b.md'));
  expect((await sources('beta gamma delta')).sort()).toEqual(['a.md', 'new/c.md']);
});

test('a change that the system does not report is found by the periodic scan', async () => {
  const { sources, folder } = await library({});
  const elsewhere = join(scratchFolder({ 'a.md': 'alpha' }), 'a.md');
  symlinkSync(elsewhere, join(folder, 'a.md'));
  symlinkSync(folder, join(folder, 'circle'));
  expect(await sources('alpha')).toEqual(['a.md']);
  writeFileSync(elsewhere, 'gamma');
  await expect.poll(() => sources('gamma'), { timeout: 20_000, interval: 250 }).toEqual(['a.md']);
});

test('unreadable files are named and skipped', async () => {
  const { search, folder } = await library({
    'good.md': 'alpha',
    'broken.pdf': '%PDF-1.7 and then nothing',
    'scan.pdf': await pdfOf(''),
    'binary.txt': new Uint8Array([97, 0, 1, 2]),
    'photo.png': 'alpha',
  });
  symlinkSync(join(folder, 'nowhere'), join(folder, 'dangling.md'));
  const { results, notes } = await search('alpha');
  expect(results).toHaveLength(1);
  for (const part of ['4 unreadable', 'broken.pdf', 'needs OCR', 'binary.txt', 'dangling.md']) {
    expect(notes[0]).toContain(part);
  }
});

test('a folder that is missing is an error until it is back, and an empty one says so', async () => {
  const { search, sources, folder } = await library({ 'a.md': 'alpha' });
  expect(await sources('alpha')).toEqual(['a.md']);
  rmSync(folder, { recursive: true });
  expect(await search('alpha')).toMatchObject({ code: 'documentation_index_error' });
  mkdirSync(folder);
  expect((await search('alpha')).notes[0]).toContain('holds no');
  writeFileSync(join(folder, 'b.md'), 'alpha');
  expect(await sources('alpha')).toEqual(['b.md']);
});

test('odd queries are only words', async () => {
  const { search } = await library({ 'a.md': 'constructor µ-metal' });
  for (const query of ['*', '((', '__proto__', '\u{1f9f2}', 'x '.repeat(500)]) {
    expect(await search(query)).toEqual({ status: 'success', results: [] });
  }
  expect((await search('constructor')).results).toHaveLength(1);
});

test('the built command answers other calls while it indexes, and exits with its client', async () => {
  const sections = Array.from(
    { length: 10_000 },
    (_, n) => `# QF${n}\n\nThe magnet supply trips on low water flow.`,
  );
  const argus = await spawnArgus({ DOCS_PATH: scratchFolder({ 'all.md': sections.join('\n\n') }) });
  const search = argus.call('search_documentation', {
    query: 'magnet supply water flow trips',
    device: 'QF7777',
  });
  expect(await Promise.race([search, argus.client.ping().then(() => 'ping')])).toBe('ping');
  expect((await search).results[0].source_path).toBe('all.md (QF7777)');
  const closing = Date.now();
  await argus.close();
  // The client waits 2 s for an exit before it sends a signal.
  expect(Date.now() - closing).toBeLessThan(1900);
});

test.each([
  ['local', 'DOCS_PATH'],
  ['ragflow', 'RAGFLOW_BASE_URL'],
  ['knowledge_hub', 'KNOWLEDGE_HUB_URL'],
])('%s, when unset, says what to set and falls back to nothing', async (backend, setting) => {
  const { argus } = await serve(backend === 'local' ? {} : { documents: { files: { 'a.md': 'alpha' } } }, {
    DOCUMENTATION_BACKEND: backend,
  });
  const answer = await argus.call('search_documentation', { query: 'alpha' });
  expect(answer.code).toBe('documentation_unconfigured');
  expect(answer.message).toContain(setting);
});
