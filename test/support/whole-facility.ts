// The demo's ring with every backend running, and one ordinary call of each tool on it.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DAY, MINUTE } from '../../src/core/time.js';
import { healthyRing } from '../../src/simulator/demo/beamline.js';
import { type BeamlineModel, facilityOf, NAMESPACE } from '../../src/simulator/demo/model.js';
import { startGit } from '../../src/simulator/git/index.js';
import type { HttpService } from '../../src/simulator/http-service.js';
import { startFacility } from '../../src/simulator/index.js';
import { scratchFolder } from './argus.js';

/** Olog, save-and-restore and the hub accept it. */
export const USER_TOKEN = 'opaque7signed7in7user';

const SETPOINT = 'SR:QF12:CURRENT_SP';
const READBACK = 'SR:QF12:CURRENT_RB';
const MAGNET_FILE = 'Name,Prefix,Current,State\nQF12,SR,120,ON';
const BEAMLINE_FILE = `beamline: ring
epicsConfiguration:
  iocs:
    - { name: quads-arc1, iocprefix: SR, devgroup: mag, devices: [{ name: QF12 }] }
`;

export type WholeFacility = Awaited<ReturnType<typeof startWholeFacility>>;

export async function startWholeFacility(model: BeamlineModel = healthyRing()) {
  const now = Date.now();
  const ring = facilityOf(model);
  const tokens = { [USER_TOKEN]: 'operator' };
  const manual = 'QF12 trips when the water flow is low.';
  const golden = {
    name: 'Reference',
    created: now - DAY,
    values: {
      [SETPOINT]: 120,
      'SR:QF12:STATE_SP': { index: 1, labels: ['OFF', 'ON', 'STANDBY', 'RESET'] },
    },
  };
  const repository = {
    commits: [
      {
        message: 'Add QF12',
        time: now - DAY,
        files: { 'deploy/values.yaml': BEAMLINE_FILE, 'magnets.csv': MAGNET_FILE },
      },
    ],
    issues: [{ title: 'QF12 trips', time: now - DAY }],
  };
  const facility = await startFacility({
    ...ring,
    kubernetes: {
      ...ring.kubernetes,
      iocs: [...ring.kubernetes.iocs, { name: 'old-quads', node: 'k8s-1', application: false }],
    },
    olog: { ...ring.olog, tokens },
    saveRestore: { configurations: [{ path: '/Ring/Magnets', snapshots: [golden] }], tokens },
    loki: {
      lines: [
        { at: now - MINUTE, namespace: NAMESPACE, pod: 'quads-arc1-0', container: 'ioc', line: 'QF12 is on' },
      ],
    },
    elasticsearch: {
      indices: { 'argus-logs': [{ '@timestamp': new Date(now).toISOString(), message: 'QF12 is on' }] },
    },
    ragflow: { datasets: [{ id: 'd1', name: 'Manuals', chunks: [{ document: 'qf12.pdf', text: manual }] }] },
    hub: {
      workspaces: [
        {
          id: NAMESPACE,
          devices: [{ name: 'QF12', attributes: { ioc: 'quads-arc1', system: 'mag', pv_prefix: 'SR:QF12' } }],
          manuals: [{ title: 'Supplies', text: manual }],
          entries: [{ id: 1, title: 'QF12 tripped', text: manual, time: now - DAY }],
        },
      ],
      userTokens: { [USER_TOKEN]: [NAMESPACE] },
    },
    git: { repositories: [{ host: 'gitlab', name: 'controls/ring', ...repository }] },
  });
  // A server of its own, so that it shows which of the two hosts gets which token.
  const github = await startGit({ repositories: [{ host: 'github', name: 'controls/iocs', ...repository }] });
  const services: Record<string, HttpService> = Object.fromEntries(
    Object.entries({ ...facility, github }).flatMap(([name, { service }]) =>
      service ? [[name, service]] : [],
    ),
  );
  const env: Record<string, string> = {
    ...facility.env,
    GITHUB_BASE_URL: github.service.url,
    GIT_DEFAULT_REPOS: `${facility.env.GIT_DEFAULT_REPOS},${github.env.GIT_DEFAULT_REPOS}`,
    DOCUMENTATION_BACKEND: 'local',
    RAGFLOW_DATASET_IDS: 'd1',
    ARGUS_PROCEDURES_PATH: fileURLToPath(new URL('../../procedures', import.meta.url)),
    ARGUS_SITE_FILE: join(scratchFolder({ 'site.yaml': 'probe_networks: [127.0.0.1]' }), 'site.yaml'),
  };
  const usual = usualCalls(Number(new URL(github.service.url).port));
  return {
    ...facility,
    env,
    services,
    iocNames: model.iocs.map(({ name }) => name),
    /** Valid arguments, for each form that the tool has. A name that must be new is new each time. */
    usualCalls: (tool: string): Record<string, unknown>[] => usual()[tool] ?? [{}],
    close: () => Promise.all([facility.close(), github.close()]),
  };
}

/** The settings that send documentation, logbook searches and the inventory to the Knowledge Hub. */
export const THROUGH_HUB = {
  DOCUMENTATION_BACKEND: 'knowledge_hub',
  LOGBOOK_BACKEND: 'knowledge_hub',
  INVENTORY_BACKEND: 'knowledge_hub',
};

function usualCalls(openPort: number) {
  const device = { device_name: 'QF12' };
  const snapshot = { snapshot: 'latest', configuration: '/Ring/Magnets' };
  const magnetFiles = [{ file_text: MAGNET_FILE }, { path: 'magnets.csv' }];
  let serial = 0;
  return () => {
    const name = `Set ${++serial}`;
    return {
      diagnose_device: [device],
      device_status: [device],
      beamline_status: [{ beamline: 'ARC1' }],
      what_changed: [device, { ioc: 'quads-arc1' }, { zone: 'ARC1' }],
      get_device: [device],
      search_pvs: [{ query: 'QF12' }],
      get_pv: [{ pv_name: READBACK }, { pv_names: [READBACK] }, { pattern: 'SR:QF12:*' }],
      set_pv: [{ pv_name: SETPOINT, value: 120 }],
      get_pv_info: [{ pv_name: READBACK }],
      get_pv_value: [{ pv_name: READBACK }],
      set_pv_value: [{ pv_name: SETPOINT, pv_value: '120' }],
      get_history: [{ pv_name: READBACK }],
      plot_pv_history: [{ pvs: [SETPOINT] }],
      watch_pv: [
        { pv_names: [READBACK], duration_s: 0.1 },
        { pv_names: [READBACK], duration_s: 0.1, until: 'within', target: '120', tolerance: 1 },
      ],
      search_logbook: [{ query: 'QF12' }],
      get_logbook_entry: [{ entry_id: '1' }],
      create_logbook_entry: [{ title: name, text: 'QF12 is back.', logbooks: ['operations'] }],
      update_logbook_entry: [{ entry_id: '2', title: name }],
      get_alarm_history: [device],
      get_logs: [{ query: 'QF12' }],
      search_pod_logs: [{ pod: 'quads-arc1-0' }],
      search_documentation: [{ query: 'water flow' }],
      search_knowledge_base: [{ query: 'QF12' }],
      get_config_history: [{}, { repo: 'controls/iocs' }],
      restart_ioc: [{ pod_name: 'cameras-0', namespace: NAMESPACE, timeout_s: 0 }],
      inspect_pod: [{ pod: 'quads-arc1-0' }, { ioc: 'quads-arc1' }],
      inspect_node: [{ node: 'k8s-1' }],
      check_connectivity: [{ hosts: ['127.0.0.1'], port: openPort, count: 1 }],
      remove_leftover_ioc: [{ name: 'old-quads' }],
      search_snapshots: [{ configuration: '/Ring/Magnets' }, { node_id: '/Ring' }, { query: 'Reference' }],
      get_snapshot: [{ node_id: '/Ring/Magnets/Reference' }],
      compare_snapshot: [snapshot],
      create_saverestore_configuration: [
        { name, folder: '/Ring', devices: ['QF12'] },
        { name: `${name} by PV`, folder: '/Ring', pvs: [{ setpoint: SETPOINT, readback: READBACK }] },
      ],
      take_saverestore_snapshot: [{ configuration: '/Ring/Magnets', name }],
      restore_saverestore_snapshot: [snapshot],
      check_magnet_file: magnetFiles,
      create_magnet_set: magnetFiles.map((file, index) => ({
        ...file,
        name: `${name} from file ${index}`,
        folder: '/Ring',
      })),
      apply_magnet_set: [{ action: 'set', ...snapshot }],
      archive_pvs: [
        { pv_names: [READBACK] },
        { patterns: ['SR:QF12:*'] },
        { configuration: '/Ring/Magnets' },
        ...magnetFiles,
      ],
      execute_procedure: [
        {
          name: 'ramp_magnet',
          params: { magnet: 'QF12', current: 120, step: 10, interval_s: 0.05 },
          wait_s: 2,
        },
      ],
      cancel_job: [{ job_id: 'no-such-job' }],
    };
  };
}
