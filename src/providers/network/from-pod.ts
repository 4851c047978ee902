// Probes from inside an IOC's pod, which may be on networks that this server is not.
import { isIP, isIPv4, isIPv6 } from 'node:net';
import type { ReadOptions } from '../../core/call.js';
import { ArgusError } from '../../core/errors.js';
import { SECOND } from '../../core/time.js';
import type { CommandResult, Kubernetes, Pod } from '../kubernetes/types.js';
import { fromHere } from './from-here.js';
import {
  GVCP_PORT,
  GVCP_READ_PRIVILEGE,
  gvcpOutcome,
  PING_INTERVAL_SECONDS,
  PROBE_TIMEOUT_SECONDS,
  pingOutcome,
} from './protocols.js';
import type { Probe, ProbeResult, Vantage } from './types.js';

const EXEC_TIMEOUT_MS = 12 * SECOND;
const GETENT_NOT_FOUND = 2;
/** The exit codes of `timeout`, in coreutils and BusyBox, when it has stopped its command. */
const STOPPED = [124, 143];
const ESTABLISHED = '01';

// The script is fixed, and its arguments are only checked addresses and numbers. Each is one probe,
// `kind ip number`, and gives one line: `kind ip number|exit code|output`.
// `dd` makes one datagram of the request, which `printf` would split at its 0x0A.
const SCRIPT = `
export LC_ALL=C
command -v timeout >/dev/null || exit 127
probe() {
  limited="timeout ${PROBE_TIMEOUT_SECONDS}"
  case $1 in
    ping) said=$($limited ping -c "$3" -i ${PING_INTERVAL_SECONDS} "$2" 2>&1) ;;
    tcp) said=$($limited bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$2" "$3" 2>&1) ;;
    gvcp) said=$($limited bash -c 'exec 3<>"/dev/udp/$0/$1"
      printf "${GVCP_READ_PRIVILEGE.toString('hex').replace(/../g, '\\x$&')}" | dd obs=64 >&3
      dd bs=64 count=1 <&3 | od -An -v -tx1' "$2" "$3" 2>/dev/null) ;;
  esac
  echo "$*|$?|\${said//$'\\n'/ }"
}
for each in "$@"; do probe $each & done
wait`;

export class FromPod implements Vantage {
  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly pod: Pod,
  ) {}

  async resolve(host: string, read: ReadOptions): Promise<string | undefined> {
    const { output, exitCode } = await this.run(['getent', 'ahosts', '--', host], read);
    const words = output.split(/\s+/);
    const address = words.find(isIPv4) ?? words.find(isIPv6);
    if (address) return address;
    // In an image without getent, this server's view of the name is the next best.
    return exitCode === GETENT_NOT_FOUND ? undefined : fromHere.resolve(host, read);
  }

  async probe(probes: readonly Probe[], pings: number, read: ReadOptions): Promise<ProbeResult[]> {
    if (probes.some(({ ip }) => !isIP(ip))) throw new Error('Only an address may be probed');
    // Many terminal servers take one client, and drop it for a newcomer. A port in use is left alone.
    const held = heldConnections((await this.run(['cat', '/proc/net/tcp'], read)).output);
    const plans = probes.map(({ ip, port, isCamera }) => {
      const isHeld = held.has(`${ip}:${port}`);
      const tcp = port === undefined || isHeld ? undefined : `tcp ${ip} ${port}`;
      return {
        isHeld,
        ping: `ping ${ip} ${pings}`,
        tcp,
        gvcp: isCamera ? `gvcp ${ip} ${GVCP_PORT}` : undefined,
      };
    });
    const steps = plans
      .flatMap(({ ping, tcp, gvcp }) => [ping, tcp, gvcp])
      .filter((step) => step !== undefined);
    const answerTo = await this.runScript(steps, read);
    return plans.map(({ isHeld, ping, tcp, gvcp }) => {
      const { output, exitCode = 0 } = answerTo(ping);
      const tried = tcp ? tcpOutcome(answerTo(tcp)) : undefined;
      return {
        ping: pingOutcome(output, STOPPED.includes(exitCode)),
        tcp: isHeld ? 'in_use' : tried,
        gvcp: gvcp ? gvcpOutcome(bytesOf(answerTo(gvcp).output)) : undefined,
      };
    });
  }

  private async runScript(steps: string[], read: ReadOptions): Promise<(step: string) => CommandResult> {
    const { output } = await this.run(['bash', '-c', SCRIPT, 'probe', ...new Set(steps)], read);
    const lines = output.split('\n').map((line) => line.split('|'));
    return (step) => {
      const [, exitCode, said = ''] = lines.find(([name]) => name === step) ?? [];
      if (exitCode) return { exitCode: Number(exitCode), output: said };
      throw new ArgusError(
        'connectivity_error',
        `The probes did not run in pod ${this.pod.name}. Its image needs bash and timeout.`,
      );
    };
  }

  private run(command: string[], read: ReadOptions): Promise<CommandResult> {
    return this.kubernetes.exec(this.pod, command, EXEC_TIMEOUT_MS, read);
  }
}

/** Reads what `od` has printed. */
function bytesOf(dump: string): Buffer {
  return Buffer.from(dump.replaceAll(' ', ''), 'hex');
}

function tcpOutcome({ exitCode, output }: CommandResult): ProbeResult['tcp'] {
  if (exitCode === 0) return 'open';
  return output.includes('refused') ? 'refused' : 'no_reply';
}

/** The far ends, as `ip:port`, of the established connections in /proc/net/tcp. */
function heldConnections(table: string): Set<string> {
  const held = table.split('\n').flatMap((row) => {
    const [, , remote = '', state] = row.trim().split(/\s+/);
    const [address = '', port = ''] = remote.split(':');
    return state === ESTABLISHED
      ? `${Buffer.from(address, 'hex').reverse().join('.')}:${Number.parseInt(port, 16)}`
      : [];
  });
  return new Set(held);
}
