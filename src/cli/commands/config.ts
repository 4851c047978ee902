import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseSettings, readEnvironment } from '../../core/environment.js';
import { invalid } from '../../core/errors.js';
import { isLoopback } from '../../server/http/hosts.js';
import type { LaunchFlags } from '../launch.js';
import { printAnswer, printJson, printProgress } from '../output.js';

interface ConfigFlags extends LaunchFlags {
  url?: string;
}

/** Only the person's own answer confirms a write, whatever the model does. */
const ASK_THE_PERSON = { ARGUS_CONFIRM_WRITES: 'ask' };

export async function config(client: 'claude' | 'codex' | 'librechat', flags: ConfigFlags): Promise<void> {
  if (client === 'librechat') return printAnswer(await forLibreChat(flags));
  if (flags.url) throw invalid('--url is for librechat. The other clients start a server of their own.');
  const { command, args } = launchCommand(flags);
  if (client === 'claude') {
    printProgress('Save this as .mcp.json in your project.');
    return printJson({ mcpServers: { argus: { command, args, env: ASK_THE_PERSON } } });
  }
  printProgress('Add this to ~/.codex/config.toml.');
  // A JSON string or array of strings is also valid TOML.
  printAnswer(
    [
      '[mcp_servers.argus]',
      `command = ${JSON.stringify(command)}`,
      `args = ${JSON.stringify(args)}`,
      '',
      '[mcp_servers.argus.env]',
      ...Object.entries(ASK_THE_PERSON).map(([name, value]) => `${name} = "${value}"`),
    ].join('\n'),
  );
}

/** The client starts the server elsewhere, so this folder is named: its `.env` and secrets stay here. */
function launchCommand(flags: ConfigFlags): { command: string; args: string[] } {
  if (!flags.demo && !existsSync('.env')) {
    printProgress('There is no .env in this folder yet. Put the settings into one.');
  }
  const script = realpathSync(process.argv[1] ?? '');
  const site = flags.demo ? demoFlags(flags) : ['--directory', resolve()];
  return { command: process.execPath, args: [script, '--transport', 'stdio', ...site] };
}

function demoFlags({ demo, fault }: ConfigFlags): string[] {
  if (!demo) return [];
  return fault === undefined ? ['--demo'] : ['--demo', '--fault', fault];
}

async function forLibreChat(flags: ConfigFlags): Promise<string> {
  const settings = parseSettings(await readEnvironment());
  const address = flags.url ?? `http://127.0.0.1:${settings.ARGUS_SSE_PORT}`;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    throw invalid('Give --url like http://argus:8000.');
  const url = new URL('/mcp', address);
  const needsKey =
    settings.ARGUS_AUTH !== 'none' && (settings.ARGUS_API_KEYS.length > 0 || !isLoopback(url.hostname));
  const command = ['argus --transport http', ...demoFlags(flags)].join(' ');
  printProgress(`Add this to librechat.yaml, and run: ${command}`);
  if (needsKey) printProgress("Set ARGUS_API_KEY in LibreChat's environment to a key from ARGUS_API_KEYS.");
  const { dump } = await import('js-yaml');
  const { INSTRUCTIONS } = await import('../../server/instructions.js');
  return dump({
    mcpSettings: {
      allowedAddresses: [`${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`],
    },
    mcpServers: {
      argus: {
        type: 'streamable-http',
        url: url.href,
        requiresOAuth: false,
        timeout: 60_000,
        headers: {
          // biome-ignore lint/suspicious/noTemplateCurlyInString: LibreChat fills this in
          ...(needsKey && { Authorization: 'Bearer ${ARGUS_API_KEY}' }),
          'X-Argus-Confirm-Writes': 'true',
          'X-Argus-User-Token': '{{LIBRECHAT_OPENID_ACCESS_TOKEN}}',
          'X-Librechat-User-Id': '{{LIBRECHAT_USER_ID}}',
        },
        // In `headers` these would cost a new connection for every chat run.
        requestHeaders: {
          'X-Librechat-Conversation-Id': '{{LIBRECHAT_BODY_CONVERSATIONID}}',
          'X-Librechat-Message-Id': '{{LIBRECHAT_BODY_MESSAGEID}}',
        },
        // With placeholders in the headers, LibreChat does not fetch the server's own.
        serverInstructions: INSTRUCTIONS,
      },
    },
  });
}
