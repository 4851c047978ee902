// Each cause on real soft IOCs and a real Kubernetes API. The directory and the archiver are simulated.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { faultsIn } from '../../bench/diagnosis/scenario.js';
import { MINUTE } from '../../src/core/time.js';
import { CAUSES } from '../../src/services/diagnosis/findings.js';
import { healthyRing } from '../../src/simulator/demo/beamline.js';
import { FAULTS } from '../../src/simulator/demo/faults.js';
import { facilityOf } from '../../src/simulator/demo/model.js';
import { measurement, onChange } from '../../src/simulator/demo/signals.js';
import { startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';
import { startIoc } from './support/ioc.js';
import { startRealKubernetes } from './support/kubernetes.js';

const STATE_FIELDS = { bi: ['ZNAM', 'ONAM'], mbbi: ['ZRST', 'ONST', 'TWST', 'THST'] };

/** Where a soft IOC has to show a cause in another way than the demo does. */
const STAGINGS = {
  ...FAULTS,
  // There is no motor record in EPICS base, so the flags are records of their own.
  motor_blocked({ subject }) {
    Object.assign(subject.signals, {
      target: onChange('SR:QF12:POS_SP', 'ao', { value: 12 }),
      position: measurement('SR:QF12:POS_RB', 9.6),
      limit: onChange('SR:QF12:HLS', 'longin', { value: 1 }),
    });
  },
  // A record cannot be given an old so it is no longer scanned and only the archive shows its age.
  frozen_reading({ subject, now }) {
    const { record, archive } = subject.signals.readback;
    const noisy = archive.samples;
    record.fields.SCAN = 'Passive';
    archive.samples = (time) => (time < now - 30 * MINUTE ? noisy(time) : record.value);
  },
};

function recordText(type: string, name: string, fields: object) {
  const lines = Object.entries(fields).map(([field, value]) => `  field(${field}, "${value}")`);
  return `record(${type}, "${name}") {\n${lines.join('\n')}\n}\n`;
}

/** The database text for a simulated record. An alarm comes through an MSS link, as a driver's would. */
function databaseOf(
  name: string,
  { value, choices, units, severity, status, fields: { RTYP, ...given } },
  isStatic,
) {
  const labels = (choices ?? []).map((label, index) => [STATE_FIELDS[RTYP.replace(/o$/, 'i')][index], label]);
  const fields = { ...given, ...Object.fromEntries(labels), ...(units && { EGU: units }) };
  if (isStatic) delete fields.SCAN;
  if (status === 'UDF') return recordText(RTYP, name, {});
  const VAL = choices ? choices.indexOf(value) : value;
  const helpers = [];
  if (severity && severity !== 'NO_ALARM') {
    helpers.push(recordText('ai', `${name}_driver`, { VAL, STAT: status, SEVR: severity }));
    fields.INP = `${name}_driver MSS`;
  }
  return helpers.join('') + recordText(RTYP, name, { VAL, PINI: 'YES', ...fields });
}

let cluster;
let namespaces = 0;
beforeAll(async () => {
  cluster = await startRealKubernetes();
});
afterAll(() => cluster.close());

async function diagnose(stage, { isStatic = false } = {}) {
  const ring = healthyRing({ convention: namespaces % 2 ? 'epics-containers' : 'epik8s' });
  const namespace = `ring-${++namespaces}`;
  ring.iocs = ring.iocs.filter(({ devgroup }) => devgroup === 'mag' || devgroup === 'vac');
  for (const { deployed } of ring.iocs) deployed.node = `${deployed.node}-${namespace}`;
  stage(ring);
  const { iocs, kubernetes, channelFinder, inventory, archiver } = facilityOf(ring);

  const running = await Promise.all(
    iocs.map(async ({ records, state }) => {
      const ioc = await startIoc({
        db: Object.entries(records)
          .map(([name, record]) => databaseOf(name, record, isStatic))
          .join(''),
      });
      onTestFinished(() => ioc.close());
      if (state === 'stopped') await ioc.stop();
      if (state === 'hung') ioc.freeze();
      return ioc;
    }),
  );
  await cluster.deploy({ ...kubernetes, namespace });
  const simulated = await startFacility({
    channelFinder,
    archiver,
    inventory: { ...inventory, namespace, beamline: namespace },
  });
  const argus = await startArgus({
    ...simulated.env,
    ...cluster.env,
    K8S_NAMESPACE_DEFAULT: namespace,
    EPICS_CA_ADDR_LIST: running.map(({ caAddress }) => caAddress).join(' '),
  });
  onTestFinished(async () => {
    await argus.close();
    await simulated.close();
  });
  return argus.call('diagnose_device', { device_name: 'QF12', timeout_s: 10 });
}

// A soft IOC has the clock of the machine that it runs on.
test.for(CAUSES.filter((cause) => cause !== 'clock_skew'))('%s', async (cause) => {
  const report = await diagnose(STAGINGS[cause]);
  expect(faultsIn(report)[0], JSON.stringify(report.findings)).toBe(cause);
  expect(report.pod.status).toBe('ok');
});

test.for([
  ['scanned', false],
  ['processed once at boot', true],
])('records that are %s are healthy', async ([, isStatic]) => {
  const report = await diagnose(() => {}, { isStatic });
  expect(report).toMatchObject({ verdict: { health: 'healthy' }, findings: [], argocd: { status: 'ok' } });
});
