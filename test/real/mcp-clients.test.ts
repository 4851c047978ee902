// Clients that are not ours: the official Python SDK, and the MCP conformance suite.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ARGUS_COMMAND, scratchFolder } from '../support/argus.js';
import { spawnHttpArgus } from '../support/http-argus.js';
import { installed } from './support/programs.js';

const run = promisify(execFile);
let server;
beforeAll(async () => {
  server = await spawnHttpArgus({}, { args: ['--demo'] });
});
afterAll(() => server.stop('SIGTERM'));

const PYTHON_CLIENT = `
import asyncio, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamablehttp_client

async def main(kind, first, *rest):
    connect = {
        "stdio": lambda: stdio_client(StdioServerParameters(command=first, args=list(rest))),
        "sse": lambda: sse_client(first),
        "http": lambda: streamablehttp_client(first),
    }[kind]
    async with connect() as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()
        assert "diagnose_device" in [tool.name for tool in (await session.list_tools()).tools]
        print((await session.call_tool("diagnose_device", {"device_name": "QF12"})).content[0].text)

asyncio.run(main(*sys.argv[1:]))
`;

test.each(['stdio', 'sse', 'http'])('the Python client diagnoses a device over %s', async (kind) => {
  const target = {
    stdio: [process.execPath, ARGUS_COMMAND, '--demo'],
    sse: [`${server.origin}/sse`],
    http: [server.url],
  };
  const { stdout } = await run(installed('epics', 'bin', 'python'), [
    '-c',
    PYTHON_CLIENT,
    kind,
    ...target[kind],
  ]);
  expect(JSON.parse(stdout).findings[0].cause).toBe('interlock');
});

// The suite's other scenarios need its own fixture tools, or capabilities that ARGUS does not declare.
test.each([
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-error',
  'prompts-list',
  'resources-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
])('conformance: %s', async (scenario) => {
  const suite = `${process.cwd()}/node_modules/.bin/conformance`;
  const { stdout } = await run(suite, ['server', '--url', server.url, '--scenario', scenario], {
    cwd: scratchFolder(),
  });
  expect(stdout).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/);
});
