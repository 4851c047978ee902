import { describe, expect, test } from 'vitest';
import { parseRemote } from '../../src/providers/git/remotes.js';
import { serve, toolNames } from './support.js';

const DAY = Date.parse('2026-01-31T00:00:00Z');
const HOUR = 3_600_000;
const FILE = 'deploy/values.yaml';
const values = (password, current) =>
  `env:\n  - name: DB_PASSWORD\n    value: ${password}\ncurrent: ${current}\n`;

function beamline(host, more = {}) {
  return {
    host,
    name: host === 'gitlab' ? 'controls/linac/beamline' : 'controls/beamline',
    commits: [
      { sha: 'aaa111', message: 'Add QF12', time: DAY, files: { [FILE]: values('old-word', 10) } },
      { sha: 'bbb222', message: 'Describe', time: DAY + HOUR, files: { 'README.md': 'Linac' } },
      {
        sha: 'ccc333',
        message: 'Raise QF12',
        author: 'expert',
        time: DAY + 2 * HOUR,
        files: { [FILE]: values('new-word', 12) },
      },
    ],
    issues: [
      {
        title: 'SR:QF12:I drifts',
        body: 'Log in with password=letmein first',
        labels: ['magnets'],
        time: DAY,
      },
      { title: 'QF12 tripped', closed: true, time: DAY + HOUR },
    ],
    ...more,
  };
}
const withRepos = (repositories, env = {}) => serve({ git: { repositories } }, env);

describe.each(['github', 'gitlab'])('%s', (host) => {
  test('gives history, a file and a diff, redacted and cached', async () => {
    const { argus, git } = await withRepos([beamline(host)]);
    const askAll = () =>
      Promise.all(
        [{}, { ref: 'aaa111' }, { commit_sha: 'ccc333' }].map((args) =>
          argus.call('get_config_history', args),
        ),
      );
    const [{ history }, file, { diff }] = await askAll();
    expect(history).toEqual([
      {
        sha: 'ccc333',
        author: 'expert',
        date: '2026-01-31T02:00:00Z',
        message: 'Raise QF12',
        url: expect.stringContaining('ccc333'),
      },
      expect.objectContaining({ sha: 'aaa111' }),
    ]);
    expect(file).toMatchObject({
      path: FILE,
      ref: 'aaa111',
      content: values('[redacted]', 10),
      sha: expect.any(String),
    });
    expect(diff).toMatchObject([{ path: FILE, additions: 2, deletions: 2, status: 'modified' }]);
    expect(diff[0].patch).toContain('+current: 12');
    expect(diff[0].patch).not.toContain('-word');
    await askAll();
    expect(git.service.requestCount).toBe(3);
  });

  test('pages through a long history and a wide commit', async () => {
    const commits = Array.from({ length: 230 }, (_, n) => ({
      message: `${n}`,
      time: DAY + n * HOUR,
      files: { [FILE]: `${n}` },
    }));
    const files = Object.fromEntries(Array.from({ length: 130 }, (_, n) => [`${n}`, 'x']));
    const { argus } = await withRepos([
      beamline(host, { commits: [...commits, { sha: 'fff', message: 'Wide', time: DAY, files }] }),
    ]);
    const cut = await argus.call('get_config_history', { limit: 200 });
    expect(new Set(cut.history.map(({ sha }) => sha)).size).toBe(200);
    expect(cut.truncated).toContain('limit');
    expect((await argus.call('get_config_history', { limit: 230 })).truncated).toBeUndefined();
    expect((await argus.call('get_config_history', { commit_sha: 'fff' })).diff).toHaveLength(130);
  });

  test('lists the beamline file’s commits in a window, never from a cache', async () => {
    const { argus, git } = await withRepos([beamline(host)]);
    const window = { start: DAY + HOUR / 2, end: DAY + 9 * HOUR };
    const messages = async () =>
      (await argus.runtime.services.repositories.beamlineCommits(window, {})).history.map(
        ({ message }) => message,
      );
    expect(await messages()).toEqual(['Raise QF12']);
    git.state.repositories[0].commits.push({ message: 'Undo', time: DAY + 3 * HOUR, files: { [FILE]: '' } });
    expect(await messages()).toEqual(['Undo', 'Raise QF12']);
  });

  test('searches issues by words, PV name and state', async () => {
    const { argus } = await withRepos([beamline(host)]);
    const ids = async (args) => (await argus.call('search_knowledge_base', args)).issues.map(({ id }) => id);
    expect(await ids({ query: 'QF12' })).toEqual([2, 1]);
    expect(await ids({ query: 'QF12', state: 'closed' })).toEqual([2]);
    expect(
      (await argus.call('search_knowledge_base', { query: 'SR:QF12:I', state: 'open' })).issues,
    ).toMatchObject([
      { id: 1, state: 'open', labels: ['magnets'], body_excerpt: 'Log in with password=[redacted] first' },
    ]);
  });

  test('says what is missing', async () => {
    const { argus } = await withRepos([beamline(host)]);
    for (const args of [
      { ref: 'nobranch' },
      { ref: 'HEAD', path: 'a b/#?.yaml' },
      { commit_sha: 'ddd444' },
    ]) {
      expect((await argus.call('get_config_history', args)).code).toBe(`${host}_not_found`);
    }
    expect((await argus.call('get_config_history', { path: 'typo.yaml' })).note).toContain('spelling');
  });

  test('sends nothing more once it is told to wait', async () => {
    const { argus, git } = await withRepos([beamline(host)]);
    git.state.limitedUntil = Date.now() + 60_000;
    for (const args of [{}, { ref: 'HEAD' }]) {
      expect(await argus.call('get_config_history', args)).toMatchObject({
        code: `${host}_unavailable`,
        message: expect.stringMatching(/rate limit.*after 20/),
      });
    }
    expect(git.service.requestCount).toBe(1);
  });

  test('a host that fails is an error, never an empty list', async () => {
    const { argus, git } = await withRepos([beamline(host)]);
    for (const [fault, ending] of [
      ['refuse', 'unavailable'],
      ['error', 'unavailable'],
      ['garbage', 'error'],
    ]) {
      git.service.fault = fault;
      expect((await argus.call('get_config_history')).code).toBe(`${host}_${ending}`);
      expect((await argus.call('search_knowledge_base', { query: 'QF12' })).code).toBe(`${host}_${ending}`);
    }
  });
});

test('only the configured repositories can be reached, under any spelling of them', async () => {
  const secret = beamline('github', { name: 'controls/private', unlisted: true });
  const { argus, git } = await withRepos([beamline('github'), secret]);
  const ask = (args) => argus.call('get_config_history', args);
  expect((await ask({ repo: 'https://github.com/controls/private' })).code).toBe('validation_error');
  expect((await ask({ repo: 'https://github.com/controls/beamline/../private' })).code).toBe(
    'validation_error',
  );
  expect((await ask({ repo: 'https://git.invalid/controls/beamline' })).code).toBe('unsupported_git_host');
  expect((await ask({ ref: 'HEAD', path: `../../private/contents/${FILE}` })).code).toBe('validation_error');
  expect((await ask({ commit_sha: '..' })).code).toBe('validation_error');
  expect((await argus.call('search_knowledge_base', { query: 'QF12', repos: ['private'] })).code).toBe(
    'validation_error',
  );
  expect(git.service.requestCount).toBe(0);
  expect(
    (await argus.call('search_knowledge_base', { query: 'QF12" repo:controls/private' })).issues,
  ).toEqual([]);
  for (const repo of [
    'git@github.com:Controls/Beamline.git',
    'github.com/controls/beamline/',
    'controls/beamline',
    'beamline',
  ]) {
    expect((await ask({ repo })).history).toHaveLength(2);
  }
});

test('a password with a slash is dropped from a configured address', async () => {
  const address = 'https://github.com/controls/beamline';
  const env = { GIT_DEFAULT_REPOS: address.replace('//', '//deploy:ab/cd@') };
  const { argus } = await withRepos([beamline('github')], env);
  expect(await argus.call('get_config_history')).toMatchObject({ repo: address, history: [{}, {}] });
});

test('each token goes only to its own host, and a refused repository is named beside the others’ issues', async () => {
  const { argus, git } = await withRepos([beamline('github'), beamline('gitlab')], {
    GITLAB_TOKEN: 'expired-token',
  });
  const { issues, notes } = await argus.call('search_knowledge_base', { query: 'QF12' });
  expect(issues).toHaveLength(2);
  expect(notes).toEqual([expect.stringMatching(/linac\/beamline.*401/)]);
  const sent = git.service.requests.map(({ path, headers }) => [
    path.slice(0, 7),
    headers.authorization,
    headers['private-token'],
  ]);
  expect(sent.sort()).toEqual([
    ['/api/v4', undefined, 'expired-token'],
    ['/search', 'Bearer simulated-github-token', undefined],
  ]);
});

test('a long file or patch is read in parts that add up to the whole', async () => {
  const content = Array.from({ length: 3000 }, (_, n) => `  - name: "QF${n}"\n`).join('');
  const commits = [
    { sha: 'abc', message: 'All', time: DAY, files: { 'first.txt': content, [FILE]: content } },
  ];
  const { argus } = await withRepos([beamline('github', { commits })]);
  async function whole(args, textOf, start_line = 1) {
    const answer = await argus.call('get_config_history', { ...args, start_line });
    const next = answer.truncated?.match(/(?:with|values.yaml and) start_line (\d+)/)?.[1];
    return textOf(answer) + (next ? await whole(args, textOf, Number(next)) : '');
  }
  expect(await whole({ ref: 'HEAD' }, (file) => file.content)).toBe(content);
  expect(
    (await whole({ commit_sha: 'abc', path: FILE }, ({ diff }) => diff[0].patch)).split('\n'),
  ).toHaveLength(3001);
  expect((await argus.call('get_config_history', { ref: 'HEAD', start_line: 4000 })).code).toBe(
    'validation_error',
  );
});

test('GitHub files above 1 MB are read, folders are refused, and GIT_DEFAULT_REF stands for HEAD', async () => {
  const repository = beamline('github');
  repository.commits[0].files['big.txt'] = `password: letmein\n${'line\n'.repeat(249_999)}`;
  const { argus } = await withRepos([repository], { GIT_DEFAULT_REF: 'aaa111' });
  const big = await argus.call('get_config_history', { ref: 'HEAD', path: 'big.txt' });
  expect(big.truncated).toContain('of 250000');
  expect(big.content).toMatch(/^password: \[redacted\]\nline\n/);
  expect((await argus.call('get_config_history', { ref: 'HEAD', path: 'deploy' })).code).toBe(
    'validation_error',
  );
  expect((await argus.call('get_config_history', { ref: 'HEAD' })).content).toContain('current: 10');
});

test.each([
  ['https://deploy:word@git.example.org/gitlab/a/b/c.git', 'gitlab', 'a/b/c'],
  ['git@git.example.org:a/issues/c.git', 'gitlab', 'a/issues/c'],
  ['ssh://git@git.example.org:2222/a/b.git', 'gitlab', 'a/b'],
  ['https://hub.example.org/a/b', 'github', 'a/b'],
  ['https://github.com.example.org/a/b', undefined, 'a/b'],
])('%s is on %s', (address, host, project) => {
  const settings = {
    GITLAB_BASE_URL: 'https://git.example.org/gitlab',
    GITHUB_BASE_URL: 'https://hub.example.org/api/v3',
  };
  expect(parseRemote(address, settings)).toMatchObject({
    host,
    project,
    address: address.replace('deploy:word@', ''),
  });
});

test('without repositories the git tools are not listed, and say what to set', async () => {
  const { argus } = await serve({});
  expect(await toolNames(argus)).not.toContain('get_config_history');
  expect((await argus.call('get_config_history')).code).toBe('git_unconfigured');
  expect((await argus.call('search_knowledge_base', { query: 'QF12' })).code).toBe('git_unconfigured');
});
