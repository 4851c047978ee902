// One call of each tool, and a part of its right answer. Its input grows with the site wherever it can.
import { NAMESPACE } from '../src/simulator/demo/model.js';
import { prose } from './support/texts.js';
import { CONFIGURATION, numbered, USUAL_COUNT } from './support/whole-site.js';

/** The arguments, and what the answer's compact JSON must contain. */
export type ToolCase = [args: Record<string, unknown>, expected: string];

export interface Occasion {
  size: number;
  /** Counts this tool's calls from 1, so that each write has something new to do. */
  turn: number;
  /** The port of a socket of the benchmark's own, which stands in for hardware. */
  hardwarePort: number;
  /** For what must exist before the timed call. */
  prepare(tool: string, args: object): Promise<Record<string, string>>;
}

const PV = 'SR:Q1:TEMP_RB';
const SETPOINT = 'SR:Q1:CURRENT_SP';
const VERIFIED = '"verified":true';

/** In the order of their runs: reads find the site as it was made, and jobs exist before they are listed. */
export function toolCases({
  size,
  turn,
  hardwarePort,
  prepare,
}: Occasion): Record<string, ToolCase | (() => Promise<ToolCase>)> {
  const count = USUAL_COUNT * size;
  const last = `Q${count}`;
  const pvs = (signal: string, many = count): string[] =>
    numbered(many, (number) => `SR:Q${number}:${signal}`);
  const start = `-${size}h`;
  const text = prose(turn, 100 * size);
  const file_text = ['Name,Prefix,Current,State', ...numbered(count, (number) => `Q${number},SR,90,ON`)].join(
    '\n',
  );
  const snapshot = { configuration: CONFIGURATION, snapshot: `set ${1 + (turn % 2)}` };
  const ramp = (interval_s: number, current: number) => ({
    name: 'ramp_magnet',
    params: { magnet: last, current, interval_s },
  });
  return {
    diagnose_device: [{ device_name: last }, '"health":"healthy"'],
    device_status: [{ device_name: last }, '"health":"healthy"'],
    beamline_status: [{ beamline: 'ARC1' }, `"healthy":${count}`],
    machine_summary: [{}, `"healthy":${count}`],
    what_changed: [{ start: '-1h' }, 'Work on Q'],
    shift_report: [{ start: '-1h' }, 'Work on Q'],
    get_device: [{ device_name: last }, `SR:${last}:TEMP_RB`],
    search_pvs: [{ query: '*:TEMP_RB', limit: count }, `SR:${last}:TEMP_RB`],
    list_beamline_devices: [{ limit: count }, `"device_count":${count}`],
    get_pv: [{ pv_names: pvs('TEMP_RB') }, `"SR:${last}:TEMP_RB":31.5`],
    get_pv_info: [{ pv_name: PV }, 'degC'],
    get_pv_value: [{ pv_name: PV }, '31.5'],
    get_history: [{ pv_name: PV, start }, `"samples_in_range":${360 * size}`],
    plot_pv_history: [{ pvs: [PV], start }, `"samples_in_range":${360 * size}`],
    watch_pv: [{ pv_names: pvs('TEMP_RB', 2 * size), until: 'above', target: '30', until_pv: PV }, '31.5'],
    get_alarm_history: [{ device_name: 'Q1', limit: count }, 'MINOR'],
    search_logbook: [{ query: 'magnet', limit: 20 * size }, 'Work on Q'],
    get_logbook_entry: [{ entry_id: String(count) }, `Work on ${last}`],
    get_logs: [{ query: 'supply', limit: count }, `supply ${last} `],
    search_pod_logs: [{ pod: 'quads-1-0', since_minutes: 120, limit: count }, `${last} `],
    search_documentation: [{ query: `magnet supply ${last}`, top_k: 5 * size }, `Servicing ${last}`],
    search_knowledge_base: [{ query: 'supply' }, `supply ${last} `],
    get_config_history: [{ limit: 10 * size }, 'Q1 '],
    list_knowledge_hub_workspaces: [{}, `area-${size}`],
    list_iocs: [{}, 'quads-1-0'],
    inspect_pod: [{ ioc: 'quads-1' }, 'quads-1-0'],
    inspect_node: [{ node: 'k8s-1' }, '"busy_percent":10'],
    check_connectivity: [{ hosts: ['127.0.0.1'], port: hardwarePort, vantage: 'argus', count: 1 }, '"open"'],
    find_leftover_iocs: [{}, 'old-1'],
    search_snapshots: [{ configuration: CONFIGURATION }, 'set 2'],
    get_snapshot: [{ node_id: `${CONFIGURATION}/set 1` }, SETPOINT],
    compare_snapshot: [{ ...snapshot, limit: count }, `SR:${last}:CURRENT_SP`],
    check_magnet_file: [{ file_text }, `"magnets":${count}`],
    list_procedures: [{}, 'ramp_magnet'],

    set_pv: [{ pv_name: SETPOINT, value: turn }, VERIFIED],
    set_pv_value: [{ pv_name: SETPOINT, pv_value: String(turn) }, 'Successfully set'],
    create_logbook_entry: [{ title: `Note ${turn}`, text, logbooks: ['operations'] }, VERIFIED],
    update_logbook_entry: [{ entry_id: '1', text }, VERIFIED],
    restart_ioc: [{ pod_name: 'quads-2-0', namespace: NAMESPACE }, VERIFIED],
    remove_leftover_ioc: [{ name: `old-${turn}` }, VERIFIED],
    create_saverestore_configuration: [
      { name: `Made ${turn}`, folder: '/Ring', devices: numbered(count, (number) => `Q${number}`) },
      VERIFIED,
    ],
    take_saverestore_snapshot: [{ configuration: CONFIGURATION, name: `Taken ${turn}` }, VERIFIED],
    restore_saverestore_snapshot: [snapshot, VERIFIED],
    create_magnet_set: [{ file_text, name: `File ${turn}`, folder: '/Ring' }, VERIFIED],
    apply_magnet_set: [{ action: 'set', ...snapshot }, VERIFIED],
    archive_pvs: [{ pv_names: pvs('CURRENT_SP.DRVH') }, '"status":"success"'],
    execute_procedure: [ramp(0.05, 101 + (turn % 2)), '"state":"completed"'],
    job_status: [{}, 'ramp_magnet'],
    async cancel_job() {
      const { job_id } = await prepare('execute_procedure', { ...ramp(60, 0), wait_s: 0 });
      return [{ job_id }, 'cancelled'];
    },
  };
}
