// The ways in which ARGUS is installed, each from the committed files and outside the checkout.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { connectClient, scratchFolder } from '../support/argus.js';

const checkout = process.cwd();
// What `npm run` adds would let the checkout's own programs stand in for missing ones.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_|^NODE_ENV$/.test(name))),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
  ARGUS_STATE_DIR: scratchFolder(),
};
const shell = (command, cwd) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function cleanClone() {
  const folder = scratchFolder();
  execFileSync('git', ['clone', '--quiet', checkout, folder]);
  return folder;
}

async function diagnoseThrough(launch) {
  const argus = await connectClient(new StdioClientTransport({ ...launch, stderr: 'ignore' }));
  return argus.call('diagnose_device', { device_name: 'QF12' }).finally(argus.close);
}

function blocksOf(page, language) {
  const blocks = readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'));
  return [...blocks].map(([, code]) => code);
}

test("the packed package runs the demo and the docs' examples, with its types", () => {
  const clone = cleanClone();
  shell('npm ci && npm pack', clone);
  const project = scratchFolder({ 'package.json': '{"type": "module"}' });
  shell(`npm install ${clone}/argus-mcp-*.tgz`, project);
  expect(shell('npx --no-install argus demo', project)).toContain('interlock');

  const commands = blocksOf('docs/clients.md', 'sh').flatMap(
    (block) => block.match(/^argus .*--demo.*/gm) ?? [],
  );
  expect(commands.length).toBeGreaterThan(4);
  for (const command of commands) expect(shell(`npx --no-install ${command}`, project), command).not.toBe('');

  const [example] = blocksOf('docs/clients.md', 'ts');
  const misuses = [
    "argus.call('get_pv', { pv_name: 5 });",
    "argus.call('no_such_tool', {});",
    "(await argus.call('diagnose_device', { device_name: 'QF12' })).verdict.colour;",
  ];
  writeFileSync(join(project, 'example.ts'), example);
  writeFileSync(join(project, 'misuse.ts'), [example, ...misuses].join('\n// @ts-expect-error\n'));
  const types = `--typeRoots ${clone}/node_modules/@types --types node`;
  shell(
    `${clone}/node_modules/.bin/tsc --strict --skipLibCheck --module nodenext ${types} example.ts misuse.ts`,
    project,
  );
  expect(shell('node example.js', project)).toMatch(/interlock/i);
});

test('a git URL installs and runs the demo', () => {
  const project = scratchFolder({ 'package.json': '{}' });
  shell(`npm install git+${pathToFileURL(cleanClone())}`, project);
  expect(shell('npx --no-install argus demo', project)).toContain('interlock');
});

// No Docker engine is needed: each stage is a folder, and the steps that set up the operating system are left out.
test("the Dockerfile's steps give a server that runs on stdio", async () => {
  const context = cleanClone();
  const stages = [];
  let command, user;
  for (const line of readFileSync('Dockerfile', 'utf8').split('\n')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') stages.push(scratchFolder());
    if (instruction === 'RUN' && words[0] === 'npm') shell(words.join(' '), stages.at(-1));
    if (instruction === 'USER') [user] = words;
    if (instruction === 'ENTRYPOINT') command = JSON.parse(words.join(' '));
    if (instruction !== 'COPY') continue;
    const from = words[0] === '--from=build' ? words.shift() && stages[0] : context;
    const target = words.pop();
    for (const source of words.map((word) => word.replace('/app/', ''))) {
      cpSync(join(from, source), join(stages.at(-1), target === './' ? source : target), {
        recursive: true,
        verbatimSymlinks: true,
      });
    }
  }
  expect([stages.length, user]).toEqual([2, '1000:1000']);
  const report = await diagnoseThrough({
    command: command[0],
    args: [...command.slice(1), '--demo'],
    cwd: stages[1],
  });
  expect(report.findings[0].cause).toBe('interlock');
});

test('the command that smithery.yaml produces serves its example', async () => {
  const { type, commandFunction, exampleConfig } = load(readFileSync('smithery.yaml', 'utf8')).startCommand;
  const launchFor = new Function(`return ${commandFunction}`)();
  expect(type).toBe('stdio');
  expect((await diagnoseThrough(launchFor(exampleConfig))).findings[0].cause).toBe('interlock');
  expect((await diagnoseThrough(launchFor({}))).pod.status).toBe('unconfigured');
});
