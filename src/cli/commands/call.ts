import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { ArgusClient } from '../../client/argus-client.js';
import { invalid } from '../../core/errors.js';
import { type ClientFlags, progressFor, withClient } from '../connection.js';
import { EXIT } from '../exit.js';
import { printAnswer, printJson } from '../output.js';

type Result = Record<string, unknown>;

const JOB_POLL_SECONDS = 30;

export function call(toolName: string | undefined, pairs: string[], flags: ClientFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const tools = await client.tools();
    if (toolName === undefined)
      return flags.json ? printJson(tools) : printAnswer(tools.map(usageOf).join('\n'));
    const tool = tools.find(({ name }) => name === toolName);
    const { result } = await client.callUntyped(toolName, argumentsOf(pairs, tool));
    const isWrite = tool?.annotations?.readOnlyHint === false;
    const final = isWrite ? await followJob(client, result, flags) : result;
    printJson(final);
    // A job that was cancelled is incomplete, which is just what was asked for.
    if (isWrite && toolName !== 'cancel_job' && fellShort(final)) process.exitCode = EXIT.failed;
  });
}

function usageOf({ name, inputSchema: { properties = {}, required = [] } }: Tool): string {
  const keys = Object.keys(properties).filter((key) => key !== 'confirmation_id');
  return [name, ...keys.map((key) => (required.includes(key) ? `${key}=` : `[${key}=]`))].join(' ');
}

/** Values stay text, which the server reads by each argument's type. Lists are JSON, or split at commas. */
function argumentsOf(pairs: readonly string[], tool: Tool | undefined): Result {
  const args: Result = {};
  for (const pair of pairs) {
    const [, key, text = ''] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw invalid(`Write "${pair}" as key=value.`);
    if (Object.hasOwn(args, key)) throw invalid(`${key} is given twice. Write a list as a,b or as JSON.`);
    const { type } = (tool?.inputSchema.properties?.[key] ?? {}) as { type?: string };
    if (type === 'object' || (type === 'array' && text.startsWith('['))) args[key] = jsonOf(key, text);
    else args[key] = type === 'array' ? text.split(',').filter(Boolean) : text;
  }
  return args;
}

function jsonOf(key: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid(`${key} must be JSON here, such as {"name": "text"} or ["a", "b"].`);
  }
}

/** A server in this process would take its job down with it, so the command stays to the end. */
async function followJob(client: ArgusClient, first: Result, flags: ClientFlags): Promise<Result> {
  let result = first;
  while (result.state === 'running' && typeof result.job_id === 'string') {
    progressFor(flags)(`Job ${result.job_id} is still running.`);
    ({ result } = await client.callUntyped('job_status', {
      job_id: result.job_id,
      wait_s: JOB_POLL_SECONDS,
    }));
  }
  return result;
}

/** A move that is under way, or a command that reset itself, went as it should. */
function fellShort({ verified, complete, outcome }: Result): boolean {
  return complete === false || (verified === false && outcome !== 'in_progress' && outcome !== 'reset');
}
