// Plays the model-labelled scenarios through MCP, and fails when a threshold is missed.
import pLimit from 'p-limit';
import { bundle } from '../../scripts/bundle.js';
import { BENIGN } from './benign.js';
import { AS_IN_THE_DEMO, OTHER_SIGNATURES, TWO_AT_ONCE } from './faults.js';
import { type Backend, faultsIn, play, type Scenario } from './scenario.js';

const FAULTY = [...AS_IN_THE_DEMO, ...OTHER_SIGNATURES, ...TWO_AT_ONCE];
const REMOVABLE: Backend[] = [
  'iocs',
  'channelFinder',
  'inventory',
  'archiver',
  'kubernetes',
  'argoCd',
  'prometheus',
  'olog',
  'documents',
];
const MAX_REPORT_BYTES = 8000;

/** What is still true of a cause, when the evidence that names it is gone. */
const MORE_GENERAL = {
  hardware_unreachable_at_boot: ['ioc_crash_loop'],
  ioc_out_of_memory: ['ioc_crash_loop'],
  deployment_change: ['link_down'],
  interlock: ['not_following'],
};

const SPOKEN_AS = { channelFinder: 'a list of its PVs', archiver: 'its history', kubernetes: 'its pod' };

// Most of a scenario's time is spent waiting for a silent PV.
const limit = pLimit(6);
let missed = 0;

function check(holds: boolean, text: string) {
  console.log(`${holds ? 'ok    ' : 'MISSED'} ${text}`);
  if (!holds) missed++;
}

async function outcomeOf(scenario: Scenario, removed?: Backend) {
  const { report, bytes } = await limit(() => play(scenario, removed));
  const title = removed ? `${scenario.title}, without ${removed}` : scenario.title;
  return {
    title,
    removed,
    expected: scenario.causes,
    found: faultsIn(report),
    health: report.verdict?.health ?? report.code,
    report,
    bytes,
  };
}

function listed(heading: string, outcomes) {
  if (outcomes.length > 0) console.log(`       ${heading}:`);
  for (const { title, found, health } of outcomes)
    console.log(`         ${title} -> ${health} ${found.join(', ')}`);
  return outcomes.length;
}

function isConfidentlyWrong({ expected, found: [first], report }) {
  const allowed = [
    'ioc_not_answering',
    ...expected,
    ...expected.flatMap((cause) => MORE_GENERAL[cause] ?? []),
  ];
  return first !== undefined && !allowed.includes(first) && report.findings[0].confidence === 'high';
}

// The manuals are indexed in a worker, which runs only from the bundle.
await bundle();
const faulty = await Promise.all(FAULTY.map((scenario) => outcomeOf(scenario)));
const benign = await Promise.all(BENIGN.map((scenario) => outcomeOf(scenario)));
console.log(
  `${faulty.length + benign.length} model-labelled scenarios: ${faulty.length} faulty, ${benign.length} benign`,
);

const confused = listed(
  'Confusions',
  faulty.filter(({ expected, found }) => found[0] !== expected[0]),
);
check(
  confused <= faulty.length * 0.05,
  `right cause first in ${faulty.length - confused} of ${faulty.length} (at least 95%)`,
);
const halfSeen = listed(
  'Second fault missed',
  faulty.filter(({ expected, found }) => expected[1] && !found.includes(expected[1])),
);
check(halfSeen === 0, `${halfSeen} second faults missed`);
const overlooked = listed(
  'Called healthy',
  faulty.filter(({ health }) => health === 'healthy'),
);
check(overlooked === 0, `${overlooked} faults called healthy`);
const alarms = listed(
  'False alarms',
  benign.filter(({ health }) => health !== 'healthy'),
);
check(alarms === 0, `${alarms} benign scenarios not called healthy`);
const sizes = [...faulty, ...benign].map(({ bytes }) => bytes).sort((a, b) => a - b);
check(
  sizes.at(-1) <= MAX_REPORT_BYTES,
  `reports of ${sizes[0]} to ${sizes.at(-1)} bytes, median ${sizes[sizes.length >> 1]} (at most ${MAX_REPORT_BYTES})`,
);

const removals = (scenario: Scenario) =>
  REMOVABLE.filter((backend) => !scenario.without?.includes(backend)).map((backend) =>
    outcomeOf(scenario, backend),
  );
const partial = await Promise.all([...FAULTY, ...BENIGN].flatMap(removals));
const wrong = listed('Confidently wrong', partial.filter(isConfidentlyWrong));
check(wrong === 0, `${wrong} confidently wrong causes in ${partial.length} runs with one backend removed`);
const unseen = partial.filter(({ expected, health }) => expected[0] && health === 'healthy');
listed('Healthy, because the removed backend held the only sign', unseen);
const unqualified = listed(
  'Its summary does not say so',
  unseen.filter(({ report, removed }) => !report.verdict.summary.includes(SPOKEN_AS[removed])),
);
check(unqualified === 0, `${unqualified} of those ${unseen.length} summaries fail to name what was not seen`);
listed(
  'Another cause, with less than high confidence',
  partial.filter(
    ({ expected, found: [first] }) => first && first !== 'ioc_not_answering' && !expected.includes(first),
  ),
);

process.exitCode = missed > 0 ? 1 : 0;
