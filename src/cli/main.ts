// The `argus` command. Each action loads on use, so that a server starts without the client's code, and the reverse.
import { Argument, Command, CommanderError, Option } from 'commander';
import { invalid, systemCodeOf } from '../core/errors.js';
import { VERSION } from '../core/version.js';
import { EXIT, reportFailure } from './exit.js';

const program: Command = new Command('argus')
  .description('An MCP server for an accelerator control room. Without a command, it serves.')
  .version(VERSION)
  .addOption(new Option('--transport <name>', 'how clients connect').choices(['stdio', 'sse', 'http']))
  .option('--host <address>', 'address to listen on')
  .option('--port <number>', 'port to listen on')
  .option('-C, --directory <folder>', 'work in this folder, and read its .env')
  .option('--demo', 'use a simulated beamline, and no configured backend')
  .option('--fault <cause>', 'the fault that the simulated beamline shows')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Run argus --help for the commands and flags.')
  .exitOverride()
  .helpCommand(true)
  .usage('[options] [command]')
  // A mistyped command arrives as an argument of this one.
  .argument('[words...]')
  .hook('preAction', (command) => enter(command.opts().directory ?? '.'))
  .action(async ([word], flags) => {
    if (word !== undefined) program.error(`error: unknown command '${word}'`);
    await (await import('./serve.js')).serve(flags);
  });

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch (error) {
    throw invalid(`The folder ${folder} cannot be entered (${systemCodeOf(error)}). Correct --directory.`);
  }
}

function printingCommand(usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--json', 'print the result as JSON')
    .option('-q, --quiet', 'print no progress');
}

function clientCommand(usage: string, description: string): Command {
  return printingCommand(usage, description)
    .option('--url <address>', 'the server to use, instead of the one in server.json')
    .addOption(new Option('--key <key>', 'its API key or access token').env('ARGUS_KEY'));
}

printingCommand('demo', 'diagnose a device on a simulated beamline').action(async (_flags, command) =>
  (await import('./commands/diagnose.js')).demo(command.optsWithGlobals()),
);

clientCommand('doctor', 'check each setting and backend').action(async (_flags, command) =>
  (await import('./commands/doctor.js')).doctor(command.optsWithGlobals()),
);

clientCommand('diagnose <device>', 'say what is wrong with a device')
  .option('--check', `exit with ${EXIT.unhealthy} unless the device is healthy`)
  .action(async (device, _flags, command) =>
    (await import('./commands/diagnose.js')).diagnose(device, command.optsWithGlobals()),
  );

clientCommand('report', 'print the shift report')
  .option('--start <time>', 'ISO 8601, or an age such as -12h')
  .option('--end <time>', 'default: now')
  .option('--post', 'also post it to the logbook')
  .option('--logbook <name>', 'the logbook to post to')
  .option('-y, --yes', 'post without asking')
  .action(async (_flags, command) =>
    (await import('./commands/report.js')).report(command.optsWithGlobals()),
  );

clientCommand('call [tool] [key=value...]', 'run any tool, or list the tools')
  .option('-y, --yes', 'carry out a write without asking')
  .action(async (tool, pairs, _flags, command) =>
    (await import('./commands/call.js')).call(tool, pairs, command.optsWithGlobals()),
  );

clientCommand('export <pv...>', 'write history as CSV or PNG')
  .option('--start <time>', 'ISO 8601, or an age such as -12h (default: an hour before the end)')
  .option('--end <time>', 'default: now')
  .option('-o, --out <file>', 'a .csv or .png file (default: CSV on stdout)')
  .option('--force', 'replace the file if it exists')
  .action(async (pvs, _flags, command) =>
    (await import('./commands/export.js')).exportHistory(pvs, command.optsWithGlobals()),
  );

program
  .command('config')
  .description("print a client's configuration")
  .addArgument(new Argument('<client>').choices(['claude', 'codex', 'librechat']))
  .option('--url <address>', 'for LibreChat: where it reaches this server')
  .action(async (client, _flags, command) =>
    (await import('./commands/config.js')).config(client, command.optsWithGlobals()),
  );

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else process.exitCode = reportFailure(error, process.argv.includes('--json'));
});
