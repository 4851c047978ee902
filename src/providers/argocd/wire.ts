// An Application, from its wire format to our type. Only named fields are kept: Helm values hold secrets.
import * as z from 'zod';
import { flag, instant, labels, listOf, message, part, text } from '../kubernetes/wire-parts.js';
import { maybe } from '../nullable.js';
import type { Application, Sync } from './types.js';

const source = z.object({
  // A token may stand in the address in place of a user name.
  repoURL: text.transform((url) => url?.replace(/^(https?:\/\/)[^/]*@/, '$1')),
  chart: text,
});

/** With several sources, the plural fields replace the singular ones. */
const revisionFields = { revision: text, revisions: listOf(z.string()) };
const sourceFields = { source: maybe(source), sources: listOf(source) };

const historyEntry = z.object({
  ...revisionFields,
  ...sourceFields,
  deployedAt: instant,
  initiatedBy: part({ username: text, automated: flag }),
});

type Source = z.output<typeof source>;

function sourcesOf({ source, sources }: { source?: Source; sources: Source[] }): Source[] {
  return sources.length > 0 || !source ? sources : [source];
}

function revisionsOf({ revision, revisions }: { revision?: string; revisions: string[] }): string[] {
  return revisions.length > 0 || !revision ? revisions : [revision];
}

/** Of several sources, the one to report: the first whose revision changed, else the first that is not a chart. */
function mainSourceIndex(sources: Source[], revisions: string[] = [], earlier: string[] = []): number {
  const changed = earlier.findIndex((revision, index) => revision !== (revisions[index] ?? revision));
  const notChart = sources.findIndex(({ chart }) => !chart);
  return changed >= 0 ? changed : Math.max(0, notChart);
}

function syncsOf(history: z.output<typeof historyEntry>[]): (Sync & { sourceIndex: number })[] {
  return history.map((entry, position) => {
    const [revisions, sources, before] = [revisionsOf(entry), sourcesOf(entry), history[position - 1]];
    const sourceIndex = mainSourceIndex(sources, revisions, before && revisionsOf(before));
    const { username, automated } = entry.initiatedBy;
    return {
      revision: revisions[sourceIndex],
      repoUrl: sources[sourceIndex]?.repoURL,
      sourceIndex,
      deployedAt: entry.deployedAt,
      initiatedBy: username ?? (automated ? 'automated' : undefined),
    };
  });
}

export const applicationSchema: z.ZodType<Application> = z
  .object({
    metadata: z.object({ name: z.string(), namespace: text, labels }),
    spec: part({
      ...sourceFields,
      sourceHydrator: part({ drySource: maybe(source) }),
      destination: part({ namespace: text }),
    }),
    status: part({
      sync: part({ status: text, ...revisionFields }),
      health: part({ status: text }),
      operationState: part({
        phase: text,
        message,
        startedAt: instant,
        finishedAt: instant,
        syncResult: part(revisionFields),
      }),
      conditions: listOf(z.object({ type: z.string(), message })),
      history: listOf(historyEntry),
      resources: listOf(z.object({ kind: text, namespace: text, name: text })),
    }),
  })
  .transform(({ metadata, spec, status }) => {
    const history = syncsOf(status.history);
    const last = history.at(-1);
    const sources = sourcesOf(spec);
    const sourceIndex = last?.sourceIndex ?? mainSourceIndex(sources);
    const { phase, syncResult, ...operation } = status.operationState;
    return {
      ...metadata,
      destinationNamespace: spec.destination.namespace,
      syncStatus: status.sync.status || 'Unknown',
      healthStatus: status.health.status || 'Unknown',
      revision: last?.revision,
      comparedRevision: revisionsOf(status.sync)[sourceIndex],
      repoUrl: spec.sourceHydrator.drySource?.repoURL ?? last?.repoUrl ?? sources[sourceIndex]?.repoURL,
      lastSyncAt: last?.deployedAt ?? (phase === 'Succeeded' ? operation.finishedAt : undefined),
      operation: phase ? { phase, ...operation, revision: revisionsOf(syncResult)[sourceIndex] } : undefined,
      conditions: status.conditions.map(({ type, message = '' }) => ({ type, message })),
      history,
      workloads: status.resources.flatMap(({ kind, namespace, name }) =>
        name && (kind === 'StatefulSet' || kind === 'Deployment') ? { kind, namespace, name } : [],
      ),
    };
  });

export const listSchema: z.ZodType<Application[]> = z
  .object({ items: listOf(applicationSchema) })
  .transform(({ items }) => items);
