// Leads that Kubernetes, Argo CD, the log store and Prometheus answer.
import { configured } from '../../../core/errors.js';
import { DAY, SECOND } from '../../../core/time.js';
import { ARGOCD } from '../../../providers/argocd/types.js';
import { KUBERNETES, type LogQuery, type Pod, type PodLogLine } from '../../../providers/kubernetes/types.js';
import { figureFindings } from '../../cluster/figure-findings.js';
import { hasFailed, type Section, skipped } from '../../sections.js';
import type { Finding } from '../findings.js';
import type { Investigation, Lead, Sections } from '../investigation.js';
import { digestLog, type LogDigest } from '../log-digest.js';
import { failedInitContainer, isRunning, mainContainer, runningSince } from '../rules/pod-state.js';

const LOG_LINES = 200;
/** Boot errors are at the start of a log, which may since have grown. */
const DEEP_LOG_LINES = 2000;
const FIGURES_MINUTES = 5;
const NO_IOC = 'No directory names the IOC of this device.';

export const pod: Lead = {
  async follow(investigation): Promise<void> {
    const { ioc, instruments, fanOut, sections } = investigation;
    const { iocs } = instruments.needs;
    // A backend that is unset is asked even with no IOC to ask for, so that its section says `unconfigured`.
    sections.pod =
      ioc || !iocs.hasKubernetes
        ? await fanOut.section(
            'kubernetes',
            'kubernetes',
            async () => (await iocs.pod(ioc ?? { name: '' }, fanOut.read)) ?? null,
          )
        : skipped('kubernetes', NO_IOC);
    const { data: found, status } = sections.pod;
    const knownIoc = investigation.evidence.ioc;
    if (found) investigation.learn({ pod: found, ioc: knownIoc ?? iocs.nameOf(found) ?? found.name });
    else if (hasFailed(sections.pod)) investigation.learn({ isKubernetesDown: true });
    // Where the IOC's name was only a guess, the lack of a pod says nothing.
    else if (status === 'ok' && knownIoc) investigation.learn({ pod: null });
  },
};

export const application: Lead = {
  async follow(investigation): Promise<void> {
    const { ioc, device, instruments, fanOut, sections } = investigation;
    const { iocs } = instruments.needs;
    const ref = ioc ?? (device.argocdApp ? { name: device.name, app: device.argocdApp } : undefined);
    sections.argocd =
      ref || !iocs.hasArgoCd
        ? await fanOut.section(
            'argocd',
            'argocd',
            async () => (await iocs.application(configured(ref, ARGOCD), fanOut.read)) ?? null,
          )
        : skipped('argocd', NO_IOC);
    if (sections.argocd.status === 'ok') investigation.learn({ application: sections.argocd.data });
  },
};

export const podLog: Lead = {
  isDue: ({ sections }) => sections.pod !== undefined,
  async follow(investigation): Promise<void> {
    const section = await podLogSection(investigation);
    investigation.sections.pod_logs = section;
    if (section.data) learnLog(section.data.digest, investigation);
  },
};

async function podLogSection(investigation: Investigation): Promise<Sections['pod_logs']> {
  const { ioc, evidence, instruments, fanOut, sections } = investigation;
  const { iocs, logs } = instruments.needs;
  const { pod: found } = evidence;
  const name = found?.name ?? ioc?.pod ?? (evidence.ioc && `${evidence.ioc.toLowerCase()}-0`);
  if (logs.hasLoki && name) {
    const end = Math.ceil(Date.now() / SECOND) * SECOND;
    const query = {
      namespace: found?.namespace ?? ioc?.namespace,
      pod: name,
      window: { start: end - DAY, end },
      limit: LOG_LINES,
    };
    return fanOut.section('loki', 'loki', async () => {
      const { logs: fromLoki } = await logs.podLines(query, fanOut.read);
      const lines = fromLoki.map(({ timestamp, line }) => ({
        text: line,
        time: timestamp ? Date.parse(timestamp) : undefined,
      }));
      lines.reverse();
      // A log store also holds the runs before this one.
      const start = (runningSince(found) ?? 0) - 5 * SECOND;
      return { fromLoki, lines, digest: digestLog(lines.filter(({ time = start }) => time >= start)) };
    });
  }
  if (!found) return withoutPod(sections.pod);
  return fanOut.section('pod logs', 'kubernetes', async () => {
    const lines = await iocs.logs(found, { lines: LOG_LINES }, fanOut.read);
    return { lines, digest: digestLog(lines) };
  });
}

/** A log that cannot be read for want of the pod shares the pod's fate. */
function withoutPod(section: Section<Pod | null> | undefined): Section<never> {
  if (section && section.status !== 'ok') return { ...section, data: null, latency_ms: 0 };
  return skipped('kubernetes', 'There is no pod to read a log from.');
}

function learnLog(log: LogDigest, investigation: Investigation): void {
  const known = investigation.evidence.log;
  if (!known || log.notes.length > known.notes.length) investigation.learn({ log });
}

export const workload: Lead = {
  isDue: ({ evidence }) => evidence.pod === null || evidence.pod?.deletedAt !== undefined,
  async follow(investigation): Promise<void> {
    const { ioc, instruments, fanOut } = investigation;
    const found = await investigation.ask("the IOC's workload", 'kubernetes', async () =>
      instruments.needs.iocs.workload(configured(ioc, KUBERNETES), fanOut.read),
    );
    investigation.learn({ workload: found });
  },
};

/** A lead about the pod that a healthy device does not wait for. */
function whenTroubled(
  follow: (pod: Pod, investigation: Investigation) => Promise<void>,
  applies: (pod: Pod, investigation: Investigation) => boolean = () => true,
): Lead {
  return {
    isDue(investigation): boolean {
      const { pod: found } = investigation.evidence;
      return found ? (!found.ready || investigation.isTroubled) && applies(found, investigation) : false;
    },
    async follow(investigation): Promise<void> {
      const { pod: found } = investigation.evidence;
      if (found) await follow(found, investigation);
    },
  };
}

export const node = whenTroubled(
  async ({ node: name = '' }, investigation) => {
    const { instruments, fanOut } = investigation;
    const found = await investigation.ask(`node ${name}`, 'kubernetes nodes', () =>
      instruments.needs.iocs.node(name, fanOut.read),
    );
    investigation.learn({ node: found });
  },
  (found) => found.node !== undefined,
);

export const events = whenTroubled(async ({ namespace, name, uid }, investigation) => {
  const { instruments, fanOut } = investigation;
  const all = await investigation.ask("the pod's events", 'kubernetes events', () =>
    instruments.needs.iocs.events({ namespace, name }, fanOut.read),
  );
  // A StatefulSet's pods all have one name, and events outlive the pod that they were about.
  investigation.learn({ events: all?.filter(({ object }) => !uid || !object.uid || object.uid === uid) });
});

function readLog(
  what: string,
  found: Pod,
  query: LogQuery,
  investigation: Investigation,
): Promise<PodLogLine[] | undefined> {
  const { instruments, fanOut } = investigation;
  return investigation.ask(what, 'pod logs', () =>
    instruments.needs.iocs.logs(found, { lines: DEEP_LOG_LINES, ...query }, fanOut.read),
  );
}

export const previousLog = whenTroubled(
  async (found, investigation) => {
    const lines = await readLog(
      'the log of the previous run',
      found,
      { previous: true, container: mainContainer(found)?.name },
      investigation,
    );
    investigation.learn({ previousLog: lines && digestLog(lines) });
  },
  (found) => found.restartCount > 0 || mainContainer(found)?.lastTermination !== undefined,
);

export const initLog = whenTroubled(
  async (found, investigation) => {
    const container = failedInitContainer(found)?.name;
    const runs = await Promise.all(
      [true, false].map((previous) =>
        readLog("the init container's log", found, { container, previous }, investigation),
      ),
    );
    investigation.learn({ initLog: digestLog(runs.find((lines) => lines?.length) ?? []) });
  },
  (found) => failedInitContainer(found) !== undefined,
);

/** More of the pod's own log, when the section's lines are a log store's or may have cut the boot off. */
export const wholeLog = whenTroubled(
  async (found, investigation) => {
    const lines = await readLog("the pod's whole log", found, {}, investigation);
    if (lines) learnLog(digestLog(lines), investigation);
  },
  (_pod, { instruments, sections }) =>
    instruments.needs.logs.hasLoki || (sections.pod_logs?.data?.lines.length ?? 0) >= LOG_LINES,
);

export const figures = whenTroubled(
  async (found, investigation) => {
    const { instruments, fanOut } = investigation;
    const { iocs } = instruments.needs;
    const host = { name: found.node ?? '', internalIp: found.hostIp };
    const [podNetwork, network, cpu] = await Promise.all([
      investigation.ask("the pod's network figures", 'prometheus', () =>
        iocs.podNetwork(found, FIGURES_MINUTES, fanOut.read),
      ),
      investigation.ask("the node's network figures", 'prometheus', () =>
        iocs.nodeNetwork(host, FIGURES_MINUTES, fanOut.read),
      ),
      investigation.ask("the node's load", 'prometheus', () =>
        iocs.nodeCpu(host, FIGURES_MINUTES, fanOut.read),
      ),
    ]);
    investigation.learn({ figures: figureFindings({ podNetwork, network, cpu }) });
  },
  (found, investigation) =>
    investigation.instruments.needs.iocs.hasPrometheus &&
    found.node !== undefined &&
    (!isRunning(found) || investigation.findings.some(mayComeFromLoad)),
);

function mayComeFromLoad({ scope, cause }: Finding): boolean {
  return scope === 'ioc' || scope === 'network' || cause === 'frozen_reading';
}
