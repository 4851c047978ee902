// Magnet files from a caller or from git, with every supply's PV prefix known.
import type { ReadOptions } from '../../../core/call.js';
import { addUnder, unique } from '../../../core/collections.js';
import { configured, invalid } from '../../../core/errors.js';
import { MEGABYTE } from '../../../core/files.js';
import { redactText } from '../../../core/redaction.js';
import { listed, shorten } from '../../../core/text.js';
import type { PvValue } from '../../../providers/epics/types.js';
import { GIT, type Git } from '../../../providers/git/types.js';
import type { Device, Devices } from '../../devices/types.js';
import { commandedState, pvOf, pvsOf, type SupplyPv, type SupplyTarget, trusted } from '../../supplies.js';
import type { Live, LiveValues } from '../live.js';
import { type MagnetRow, type Problem, parseMagnetFile } from './file-format.js';
import { silentPvs } from './phases.js';

const MAX_FILE_LENGTH = 2 * MEGABYTE;

export interface FileArguments {
  file_text?: string;
  path?: string;
  repo?: string;
  ref?: string;
}

export interface FileMagnet extends SupplyTarget {
  name: string;
  current: number;
  /** As the file has it, even where that is no state that can be commanded. */
  stateInFile?: string;
}

interface MagnetFile {
  source: string;
  format: 'csv' | 'dat';
  magnets: FileMagnet[];
  problems: string[];
}

export interface MagnetFileCheck {
  source: string;
  format: MagnetFile['format'];
  magnets: number;
  problems_in_file: string[];
  not_connected: string[];
  outside_limits: string[];
  rows: {
    magnet: string;
    pv_prefix: string;
    target_state: string | null;
    target_current: number;
    state_now: PvValue;
    current_setpoint_now: PvValue;
    current_readback_now: PvValue;
    connected: boolean;
  }[];
}

export class MagnetFiles {
  constructor(private readonly needs: { git: Git | undefined; devices: Devices; live: Live }) {}

  async read(given: FileArguments, read: ReadOptions): Promise<MagnetFile> {
    const { source, text } = await this.textOf(given, read);
    if (text.length > MAX_FILE_LENGTH) {
      throw invalid(
        `The magnet file has ${text.length} characters, and the limit is ${MAX_FILE_LENGTH}. Split it.`,
      );
    }
    const table = await parseMagnetFile(text);
    const needsInventory = table.format === 'dat' && table.rows.length > 0;
    const located = needsInventory
      ? await this.fromInventory(table.rows, read)
      : table.rows.map(withOwnPrefix);
    const magnets = located.filter((entry) => 'prefix' in entry);
    const problems = [...table.problems, ...located.filter((entry) => 'message' in entry)]
      .sort((a, b) => a.line - b.line)
      .map(({ line, message }) => redactText(`line ${line}: ${message}`));

    if (magnets.length === 0) {
      const layout =
        'It needs a header Name,Prefix,Current,State, or rows "[index] Name Current Pol StateCode".';
      throw invalid(`The magnet file has no usable row. ${layout} ${problems.slice(0, 5).join('; ')}`.trim());
    }
    assertNoRepeats(magnets);
    return { source, format: table.format, magnets, problems };
  }

  async check(given: FileArguments & { offset: number }, read: ReadOptions): Promise<MagnetFileCheck> {
    const { source, format, magnets, problems } = await this.read(given, read);
    const live = await this.needs.live.read(magnets.flatMap(pvsOf), read);
    const rows = magnets.map((magnet) => rowOf(magnet, live));
    return {
      source,
      format,
      magnets: magnets.length,
      problems_in_file: problems,
      not_connected: rows.filter(({ connected }) => !connected).map(({ magnet }) => magnet),
      outside_limits: outsideLimits(magnets, live),
      rows: rows.slice(given.offset),
    };
  }

  private async textOf(
    { file_text, path, repo, ref }: FileArguments,
    read: ReadOptions,
  ): Promise<{ source: string; text: string }> {
    if (file_text && !path) return { source: 'file_text', text: file_text };
    if (file_text || !path) throw invalid('Give either file_text, or the path of a magnet file in git.');
    const file = await configured(this.needs.git, GIT).file({ repo, path, ref }, { ...read, fresh: true });
    return { source: `${file.repo} ${file.path}@${file.ref}`, text: file.content };
  }

  private async fromInventory(rows: MagnetRow[], read: ReadOptions): Promise<(Located | Problem)[]> {
    const { devices, gaps } = await this.needs.devices.all(read);
    const byName = new Map<string, Device[]>();
    for (const device of devices) {
      const spellings = [device.name, ...device.aliases].map((name) => name.toLowerCase());
      addUnder(byName, spellings, device);
    }
    const unknown = gaps[0] ? `cannot be looked up (${gaps[0].message})` : 'is not in the inventory';
    return rows.map((row) => {
      const prefixes = prefixesOf(byName.get(row.name.toLowerCase()) ?? []);
      const [prefix, other] = prefixes;
      if (prefix && !other) return magnetOf(row, prefix);
      const fault = prefix
        ? `is ambiguous: ${listed(prefixes)}. Use a CSV file, which names the prefix`
        : unknown;
      return { line: row.line, message: `${shorten(row.name, 80)} ${fault}` };
    });
  }
}

type Located = FileMagnet & { line: number };

function assertNoRepeats(magnets: Located[]): void {
  for (const [prefix, rows] of Map.groupBy(magnets, (magnet) => magnet.prefix)) {
    if (rows.length === 1) continue;
    const lines = listed(rows.map(({ line }) => String(line)));
    throw invalid(`${prefix} is repeated, on lines ${lines}. Keep one of them.`);
  }
}

function withOwnPrefix(row: MagnetRow): Located {
  return magnetOf(row, `${row.prefix}:${row.name}`);
}

function magnetOf({ line, name, current, state }: MagnetRow, prefix: string): Located {
  return { line, name, prefix, current, state: commandedState(state), stateInFile: state };
}

/** Where a magnet shares its name with something else, the magnet is meant. */
function prefixesOf(devices: Device[]): string[] {
  const magnets = devices.filter(({ deviceClass }) => deviceClass?.toLowerCase().startsWith('mag'));
  return unique((magnets.length > 0 ? magnets : devices).flatMap(({ prefix }) => prefix ?? []));
}

function rowOf(magnet: FileMagnet, live: LiveValues): MagnetFileCheck['rows'][number] {
  const now = (pv: SupplyPv): PvValue => {
    const result = live(pvOf(magnet, pv));
    return result.state === 'ok' ? trusted(result) : null;
  };
  return {
    magnet: magnet.name,
    pv_prefix: magnet.prefix,
    target_state: magnet.stateInFile ?? null,
    target_current: magnet.current,
    state_now: now('STATE_RB'),
    current_setpoint_now: now('CURRENT_SP'),
    current_readback_now: now('CURRENT_RB'),
    connected: silentPvs(magnet, live).length === 0,
  };
}

export function outsideLimits(magnets: readonly FileMagnet[], live: LiveValues): string[] {
  return magnets.flatMap((magnet) => {
    const setpoint = live(pvOf(magnet, 'CURRENT_SP'));
    const [low = 0, high = 0] = (setpoint.state === 'ok' && setpoint.controlLimits) || [];
    const isOutside = high > low && (magnet.current < low || magnet.current > high);
    return isOutside ? [`${magnet.name}: ${magnet.current} A is outside ${low} to ${high} A`] : [];
  });
}
