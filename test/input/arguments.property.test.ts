// Every argument of every tool, with hostile values beside otherwise valid ones, and every backend running.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { parseArguments, tidyArguments } from '../../src/server/arguments.js';
import { inputSchemaOf } from '../../src/server/schemas.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { TOOLS } from '../../src/tools/index.js';
import { scratchFolder, startArgus } from '../support/argus.js';
import { auditRecords } from '../support/audit.js';
import { startWholeFacility, THROUGH_HUB } from '../support/whole-facility.js';
import { ESCAPED, oddValuesFor, randomTexts, wrongTypesFor } from './hostile-values.js';

// Hostile text that happens to be a host name must not be asked of this machine's name server.
vi.mock('node:dns/promises', () => ({ lookup: () => Promise.reject(new Error('ENOTFOUND')) }));

const USUAL_MAX_BYTES = 24 * 1024;
const HANG_MS = 25_000;
const TIMEOUT_MS = process.env.FUZZ_RUNS ? 1_800_000 : 120_000;
const PRIVATE_TEXT = 'text of a file that no tool may read';
/** What shows when an exception, or a value that was never checked, reaches a message. */
const PROGRAMMERS_WORDS =
  /\[object |Cannot read prop|is not a function|is not iterable|Invalid (regular expression|time value|URL|array length)|URI malformed|call stack|Invalid Date|\bERR_[A-Z]/;

const inParallel = pLimit(40);

const SETUPS = [
  { name: 'read tools', env: {}, tools: TOOLS.filter(({ kind }) => kind === 'read') },
  { name: 'write tools', env: {}, tools: TOOLS.filter(({ kind }) => kind === 'write') },
  {
    name: 'through the Knowledge Hub',
    env: THROUGH_HUB,
    tools: TOOLS.filter(({ name }) =>
      /^(search_(logbook|doc)|get_logbook|list_beamline|get_device)/.test(name),
    ),
  },
  {
    name: 'through RAGFlow',
    env: { DOCUMENTATION_BACKEND: 'ragflow' },
    tools: TOOLS.filter(({ name }) => name === 'search_documentation'),
  },
];

describe.each(SETUPS)('$name', ({ env, tools }) => {
  let facility, argus, stranger, outsideTexts;
  const seen = [];

  beforeAll(async () => {
    facility = await startWholeFacility();
    argus = await startArgus({ ...facility.env, ...env, ARGUS_CONFIRM_WRITES: 'always' });
    for (const service of Object.values(facility.services))
      service.standIn = (request) => void seen.push(request);
    stranger = await serveHttp(() => ({ body: [] }));
    const privateFile = join(scratchFolder({ 'private.yaml': PRIVATE_TEXT }), 'private.yaml');
    outsideTexts = [`${stranger.url}/controls/ring.git`, privateFile, `../../../../..${privateFile}`];
  });

  afterAll(async () => {
    await argus.close();
    await Promise.all([facility.close(), stranger.close()]);
  });

  async function send(tool, args) {
    const reply = await argus.raw(tool.name, args, { timeout: HANG_MS });
    const { text } = reply.content[0];
    return { text, isError: reply.isError, result: JSON.parse(text) };
  }

  /** The answer to a read, or a write's preview and then its outcome. */
  async function answersTo(tool, args) {
    const first = await inParallel(() => send(tool, args));
    const { confirmation_id } = first.result;
    if (!confirmation_id) return [first];
    return [first, await inParallel(() => send(tool, { ...args, confirmation_id }))];
  }

  test.each(tools.map((tool) => [tool.name, tool]))(
    '%s',
    async (_name, tool) => {
      const before = stateOf(facility, argus);
      for (const usual of facility.usualCalls(tool.name)) {
        // Were the other arguments not valid, the hostile one would never be looked at.
        const { code, message } = (await send(tool, usual)).result;
        expect(code, `usualCalls needs a valid call. ${message}`).toBeOneOf([undefined, 'job_not_found']);
      }

      const faults = await Promise.all(
        (await casesOf(tool, facility, outsideTexts)).map(async (trial) => {
          const found = await answersTo(tool, trial.args).then(
            (answers) => answers.map((answer) => faultIn(answer, tool, trial)).find(Boolean),
            (error) => `no answer: ${error.message}`,
          );
          const value = JSON.stringify(trial.args[trial.name]).slice(0, 60);
          return found ? [`${trial.name}=${value}: ${found.slice(0, 300)}`] : [];
        }),
      );
      expect.soft(faults.flat()).toEqual([]);
      const requests = seen.splice(0);
      expect.soft([...requests.filter(hasEscaped), ...stranger.requests.splice(0)]).toEqual([]);
      if (tool.kind === 'write') return;
      expect(requests.filter(mayChangeSomething)).toEqual([]);
      expect(stateOf(facility, argus)).toBe(before);
    },
    TIMEOUT_MS,
  );
});

/** Each argument is tried in the first of the tool's usual calls that has it. */
async function casesOf(tool, facility, outsideTexts) {
  const byArgument = Object.entries(inputSchemaOf(tool).properties).map(async ([name, schema]) => {
    const usual = () => {
      const calls = facility.usualCalls(tool.name);
      return calls.find((call) => name in call) ?? calls[0];
    };
    const trial = (value, isWrongType) => ({ name, isWrongType, args: { ...usual(), [name]: value } });
    const texts = [...outsideTexts, ...(await randomTexts(tool.name + name))];
    const odd = oddValuesFor(schema, usual()[name], texts);
    return [
      ...wrongTypesFor(schema).map((value) => trial(value, true)),
      // A watch lasts as long as it is asked to.
      ...[null, ...odd]
        .filter((value) => name !== 'duration_s' || (value !== null && value !== schema.maximum))
        .map((value) => trial(value, false)),
    ];
  });
  return (await Promise.all(byArgument)).flat();
}

function faultIn({ text, isError, result }, tool, { name, args, isWrongType }) {
  const { status, code, message } = result;
  if (isWrongType && (code !== 'validation_error' || !message.includes(name))) return `not refused: ${text}`;
  if (text.includes(PRIVATE_TEXT)) return 'a private file was read';
  if (PROGRAMMERS_WORDS.test(text)) return `unclear: ${text.slice(text.search(PROGRAMMERS_WORDS))}`;
  const bytes = Buffer.byteLength(text);
  if (bytes > USUAL_MAX_BYTES && !mayBeLarge(tool, args, result)) return `${bytes} bytes: ${text}`;
  if (status !== 'error') return undefined;
  if (!code || code === 'internal_error' || !message || !(isError || tool.legacy)) return text;
  // Only a PV can be silent here. Every other backend is up, and must not be blamed for the argument.
  return /^(?!epics).*_(unavailable|timeout)$/.test(code) ? `blames a backend: ${text}` : undefined;
}

function mayBeLarge(tool, args, { status }) {
  // A preview repeats the arguments in full, for the second call.
  if (status !== 'success') return status === 'confirmation_required';
  return tool.wantsVolume?.(parseArguments(tool, tidyArguments(tool, args)));
}

function hasEscaped({ path, query, headers }) {
  return path.startsWith(`/${ESCAPED}`) || query.has(ESCAPED) || ESCAPED in headers;
}

/** Elasticsearch, RAGFlow and the hub are searched by POST. */
function mayChangeSomething({ method, path }) {
  return method !== 'GET' && !(method === 'POST' && /\/(_search|retrieval|mcp)$/.test(path));
}

/** Everything that a tool could change. */
function stateOf(facility, argus) {
  const { iocs, olog, archiver, kubernetes, argoCd, saveRestore, channelFinder, git, hub, env } = facility;
  const inventoryFolder = dirname(env.ARGUS_INVENTORY_PATH);
  const filesIn = (folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  return JSON.stringify([
    facility.iocNames.map((name) => iocs.ioc(name).puts),
    olog.entries,
    Object.keys(archiver.pvs),
    kubernetes.state.objects,
    argoCd.state,
    [...saveRestore.tree.nodes.values()].map(({ fields }) => fields),
    channelFinder.channels,
    git.state,
    hub.state,
    [env.DOCS_PATH, env.ARGUS_PROCEDURES_PATH, inventoryFolder].map(filesIn),
    auditRecords(argus).length,
  ]);
}
