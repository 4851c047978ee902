// No server answers, and no pod is at fault: a wrong name, a blocked path, or nothing that can be seen.
import { counted, listed } from '../../../core/text.js';
import { spokenDuration } from '../../../core/time.js';
import type { Evidence } from '../evidence.js';
import { notesOf, quoted } from '../log-digest.js';
import { ago, isRefused, primaryTrend } from '../signals.js';
import {
  isKnownToArchive,
  silenceOnset,
  spokenSilence,
  stillConnected,
  stillReceived,
} from './archive-facts.js';
import { isOfAnotherIoc } from './partial-boot.js';
import { figuresOf, follows, iocName, isRunning, runningSince, spokenPod, syncBefore } from './pod-state.js';
import type { Conclusion } from './rule.js';

/** This many other IOCs out of reach, and none within it, point at the way there. */
const FEWEST_SILENT_WITNESSES = 2;

export function unknownPv(evidence: Evidence): Conclusion | undefined {
  const { device, absences, readings, neighbours, directoriesAnswered } = evidence;
  const pv = absences.find(
    ({ name, state, guessed }) => name === device.primaryPv && state === 'silent' && guessed,
  );
  if (!pv || isKnownToArchive(evidence, pv.name)) return undefined;
  const siblings = [...readings, ...(neighbours?.readings ?? [])].map(({ name }) => name);
  const isUnlisted = device.directories.length === 0;
  const archiveDenies = isKnownToArchive(evidence, pv.name) === false;
  // The archiver knows no device names or prefixes, so its denial counts only for a signal's name.
  const nobodyKnows =
    isUnlisted && (directoriesAnswered || (archiveDenies && pv.name.includes(':') && pv.role !== 'other'));
  if (siblings.length === 0 && !nobodyKnows) return undefined;
  return {
    cause: 'unknown_pv',
    severity: 'warning',
    confidence: siblings.length > 0 && directoriesAnswered && archiveDenies ? 'high' : 'medium',
    scope: 'pv',
    message: `No server knows ${pv.name}: the name is probably wrong.`,
    evidence: [
      siblings.length > 0 && `These answer: ${listed(siblings, 4)}`,
      directoriesAnswered && 'No directory lists it',
      archiveDenies && 'The archiver never knew it',
    ],
    next_step:
      'Check the spelling (search_pvs). If it is served over pvAccess only, ARGUS needs EPICS_PVA_ADDR_LIST.',
    explains: ['ioc_not_answering'],
  };
}

export function networkPath(evidence: Evidence): Conclusion | undefined {
  const { pod, now, isSilent, neighbours } = evidence;
  const mayBeRunning = !pod || isRunning(pod);
  if (!isSilent || !mayBeRunning) return undefined;
  const received = stillReceived(evidence);
  const connected = stillConnected(evidence);
  const signs = [
    received?.last && `The archiver still receives ${received.pv}, last ${ago(received.last.time, now)}`,
    !received && connected && `The archiver is still connected to ${connected}`,
    ...(isRunning(pod) && !neighbours?.readings.length ? signsBesideHealthyPod(evidence) : []),
  ].filter(Boolean);
  if (signs.length === 0) return undefined;
  const isWide = silentWitnesses(evidence).length > 0;
  const onlyConnected = signs.length === 1 && !received && connected;
  const unproven = onlyConnected && !pod ? 'low' : 'medium';
  return {
    cause: 'network_path',
    severity: 'critical',
    confidence: received && pod ? 'high' : unproven,
    scope: 'network',
    message: isWide
      ? 'Several IOCs cannot be reached from here: a gateway or the network is at fault.'
      : `${iocName(evidence)} is running, but cannot be reached from here.`,
    evidence: [...signs, spokenPod(evidence)],
    next_step:
      'Check the gateway, the search address list and UDP on the way. A gateway may hold an old address of the pod. Restarting the IOC will not help.',
    explains: ['ioc_not_answering', 'archiver_not_recording'],
    onset: silenceOnset(evidence),
  };
}

function signsBesideHealthyPod(evidence: Evidence): (string | false | undefined)[] {
  const { log, pod } = evidence;
  const others = silentWitnesses(evidence);
  const wasLostAtRestart = log?.hasBooted && follows(runningSince(pod), silenceOnset(evidence));
  return [
    others.length > 0 && `Other IOCs are out of reach too: ${listed(others, 4)}`,
    wasLostAtRestart && 'The IOC booted well, but clients have not found it since its pod was replaced',
    ...quoted(notesOf(log, 'shared_port'), 'It shares its host, where a unicast search reaches only one IOC'),
    ...figuresOf(evidence, 'network'),
  ];
}

function silentWitnesses({ witnesses = [] }: Evidence): string[] {
  const areAllSilent =
    witnesses.length >= FEWEST_SILENT_WITNESSES && witnesses.every(({ answers }) => !answers);
  return areAllSilent ? witnesses.map(({ ioc }) => ioc) : [];
}

export function notAnswering(evidence: Evidence): Conclusion | undefined {
  const { device, absences, neighbours, witnesses = [], pod, application, isSilent } = evidence;
  if (!isSilent) return undefined;
  const isAlone = Boolean(neighbours?.readings.length);
  const isKnown =
    device.directories.length > 0 || absences.some(({ name }) => isKnownToArchive(evidence, name));
  const areGuesses = absences.every(({ guessed }) => guessed);
  const subject = isAlone || !isKnown || !evidence.ioc ? device.name : iocName(evidence);
  return {
    cause: 'ioc_not_answering',
    severity: isKnown ? 'critical' : 'warning',
    confidence: isKnown ? 'medium' : 'low',
    scope: isAlone ? 'device' : 'ioc',
    message:
      !isKnown && evidence.isDirectoryDown
        ? `${subject} does not answer under that name, and the directory that lists its PVs could not be read.`
        : `${subject} does not answer, and nothing that could be seen tells why.`,
    evidence: [
      `No answer from ${absences.length > 1 ? `any of its ${absences.length} PVs` : absences[0]?.name}`,
      absences.find(isRefused)?.message,
      areGuesses && 'No directory lists its PVs, so their names may be wrong',
      isAlone && 'Other devices of the same IOC answer',
      !isAlone && neighbours?.absences.length
        ? `${counted(neighbours.absences.length, 'other device')} of the IOC: no answer either`
        : false,
      witnesses.some(({ answers }) => answers) && 'Other IOCs answer',
      pod === null ? 'No pod of that name exists' : spokenPod(evidence),
      application &&
        application.healthStatus !== 'Healthy' &&
        `Application ${application.name} is ${application.healthStatus}`,
      spokenSilence(evidence),
    ],
    next_step: isKnown
      ? "Check that the IOC's process runs and can be reached from here (inspect_pod, check_connectivity)."
      : 'Check the name (search_pvs), then whether its IOC runs and is on the search address list.',
    explains: ['archiver_not_recording'],
    onset: silenceOnset(evidence),
  };
}

export function secondIocNotAnswering(evidence: Evidence): Conclusion | undefined {
  const { device, absences, isSilent } = evidence;
  const pv = absences.find((absence) => absence.state === 'silent' && isOfAnotherIoc(absence, evidence));
  if (isSilent || !pv) return undefined;
  return {
    cause: 'ioc_not_answering',
    severity: 'warning',
    confidence: 'medium',
    scope: 'device',
    message: `Part of ${device.name} is served by IOC ${pv.iocName}, which does not answer.`,
    evidence: [`No answer from ${pv.name}`],
    next_step: `Look at that IOC (inspect_pod with ioc ${pv.iocName}).`,
  };
}

/** Only the pod can tell a kill or a crash from a restart that was meant. A sync accounts for one too. */
export function unexplainedOutage(evidence: Evidence): Conclusion | undefined {
  const { device, pod, now, isSilent } = evidence;
  if (pod || isSilent !== false) return undefined;
  const outage = primaryTrend(evidence)?.gaps.findLast(({ reason }) => reason === 'disconnected');
  if (!outage?.end || syncBefore(outage.start, evidence) || syncBefore(outage.end, evidence))
    return undefined;
  return {
    cause: 'ioc_not_answering',
    severity: 'info',
    confidence: 'low',
    scope: 'ioc',
    message: `${device.name} answers now, but was out of reach until ${ago(outage.end, now)}, and no pod could be seen to tell why.`,
    evidence: [`The archiver lost ${device.primaryPv} for ${spokenDuration(outage.end - outage.start)}`],
    next_step: 'Find out whether its IOC was restarted or killed (what_changed), and check its settings.',
    onset: outage.start,
  };
}
