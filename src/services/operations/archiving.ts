// Asks the archiver to record PVs that are named, matched, or part of a magnet file or a configuration.
import type { Call } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { configured, invalid } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { ARCHIVER, type Archiver, type ArchivingStatus } from '../../providers/archiver/types.js';
import type { Channels } from '../devices/types.js';
import { pvOf, pvsOf } from '../supplies.js';
import type { WritePlan } from '../writes/plan.js';
import { type FollowUp, followUp } from './follow-up.js';
import type { Live } from './live.js';
import type { FileArguments, MagnetFiles } from './magnets/files.js';
import { PREVIEWED } from './previews.js';
import type { SnapshotTree } from './snapshots/tree.js';

const MAX_GATHERED = 6000;
const MAX_ANSWERING = 2000;

export interface ArchiveRequest extends FileArguments {
  pv_names?: string[];
  patterns?: string[];
  configuration?: string;
  include_readbacks: boolean;
  include_not_answering: boolean;
}

export interface ArchiveResult extends FollowUp {
  /** Whether the archiver, asked again, has every requested PV in hand. Sampling starts minutes later. */
  verified: boolean;
  summary: string;
  requested: Record<string, string>;
  already_archived: string[];
  /** Set up in the archiver, but not being recorded. Asking again would not change that. */
  not_recording?: Record<string, string>;
  not_answering_left_out?: string[];
  problems_in_file?: string[];
}

interface Needs {
  archiver: Archiver | undefined;
  channels: Channels;
  files: MagnetFiles;
  tree: SnapshotTree;
  live: Live;
}

export async function planArchiving(
  request: ArchiveRequest,
  needs: Needs,
  call: Call,
): Promise<WritePlan<ArchiveResult>> {
  const archiver = configured(needs.archiver, ARCHIVER);
  const { names, problems } = await gather(request, needs, call);
  const live = request.include_not_answering ? undefined : await needs.live.read(names, call);
  const answering = names.filter((name) => !live || live(name).state === 'ok');
  if (answering.length > MAX_ANSWERING) {
    throw invalid(
      `That is ${answering.length} PVs, and the limit is ${MAX_ANSWERING} at a time. Ask for fewer.`,
    );
  }

  const statuses = await archiver.status(names, call);
  const isAnswering = new Set(answering);
  const unarchived = statuses.filter(isNew).map(({ pv }) => pv);
  const wanted = unarchived.filter((name) => isAnswering.has(name));
  const leftOut = unarchived.filter((name) => !isAnswering.has(name));
  const stalled = statuses.filter(isStalled);
  const already = statuses.filter((status) => !isNew(status) && !isStalled(status)).map(({ pv }) => pv);
  const others = [
    `${already.length} already archived`,
    stalled.length > 0 && `${stalled.length} set up but not recording`,
    leftOut.length > 0 && `${leftOut.length} not answering and left out (${listed(leftOut)})`,
    problems.length > 0 && `${counted(problems.length, 'row')} of the file unusable`,
  ]
    .filter(Boolean)
    .join(', ');

  return {
    preview: `Ask the archiver to record ${counted(wanted.length, 'PV')}: ${listed(wanted, PREVIEWED) || 'none'}. Besides: ${others}.`,
    intent: { archive: names, includeNotAnswering: request.include_not_answering },
    apply: async (permit) => {
      const answers = wanted.length > 0 ? await archiver.requestArchiving(wanted, permit) : [];
      const after = wanted.length > 0 ? await archiver.status(wanted, { fresh: true }).catch(() => []) : [];
      const accepted = answers.filter(({ outcome }) => outcome.endsWith('submitted')).length;
      const summary = `The archiver accepted ${accepted} of ${counted(wanted.length, 'request')}; ${others}.`;
      return {
        verified: after.filter((status) => !isNew(status)).length === wanted.length,
        summary,
        requested: Object.fromEntries(answers.map(({ pv, answer }) => [pv, answer])),
        already_archived: already,
        ...(stalled.length > 0 && {
          not_recording: Object.fromEntries(stalled.map(({ pv, detail }) => [pv, detail])),
        }),
        ...(leftOut.length > 0 && { not_answering_left_out: leftOut }),
        ...(problems.length > 0 && { problems_in_file: problems }),
        ...followUp('Archiving requested', `${summary} Requested: ${listed(wanted, 20) || 'none'}.`),
      };
    },
  };
}

function isNew({ state }: ArchivingStatus): boolean {
  return state === 'not_archived' || state === 'unknown';
}

function isStalled({ state }: ArchivingStatus): boolean {
  return state === 'paused' || state === 'disconnected' || state === 'appliance_down';
}

async function gather(
  request: ArchiveRequest,
  { channels, files, tree }: Needs,
  call: Call,
): Promise<{ names: string[]; problems: string[] }> {
  const { include_readbacks: withReadbacks } = request;
  const groups = [request.pv_names ?? []];
  for (const pattern of request.patterns ?? []) {
    const { names, truncated } = await channels.matching(pattern, MAX_GATHERED, call);
    if (truncated) {
      throw invalid(`"${pattern}" matches more PVs than the limit of ${MAX_GATHERED}. Narrow it.`);
    }
    if (names.length === 0) throw invalid(`No PV matches "${pattern}". Try it with search_pvs.`);
    groups.push(names);
  }
  const file = request.file_text || request.path ? await files.read(request, call) : undefined;
  for (const magnet of file?.magnets ?? []) {
    groups.push(withReadbacks ? pvsOf(magnet) : [pvOf(magnet, 'CURRENT_SP'), pvOf(magnet, 'STATE_SP')]);
  }
  if (request.configuration) {
    const { id } = await tree.configuration(request.configuration, call);
    for (const { name, readbackName } of await tree.service.configuredPvs(id, call)) {
      groups.push(withReadbacks && readbackName ? [name, readbackName] : [name]);
    }
  }

  const names = unique(groups.flat()).sort();
  if (names.length === 0) {
    throw invalid('Give pv_names, patterns, a magnet file or a configuration that has PVs.');
  }
  if (names.length > MAX_GATHERED) {
    throw invalid(`That is ${names.length} PVs, and the limit is ${MAX_GATHERED}. Ask for fewer.`);
  }
  return { names, problems: file?.problems ?? [] };
}
