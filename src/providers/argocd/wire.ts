// An Application, from its wire format to our type. Only named fields are kept: Helm values hold secrets.
import * as z from 'zod';
import {
  count,
  flag,
  instant,
  labels,
  listOf,
  maybe,
  message,
  part,
  text,
} from '../kubernetes/wire-parts.js';
import type { Application, Commit, Sync } from './types.js';

const source = z.object({
  // A token may stand in the address in place of a user name.
  repoURL: text.transform((url) => url?.replace(/^(https?:\/\/)[^/]*@/, '$1')),
  chart: text,
});

/** With several sources, the plural fields replace the singular ones. */
const revisionFields = { revision: text, revisions: listOf(z.string()) };
const sourceFields = { source: maybe(source), sources: listOf(source) };

const historyEntry = z.object({
  id: count,
  ...revisionFields,
  ...sourceFields,
  deployStartedAt: instant,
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

/** The source to name is the one whose revision changed or, failing that, the first that is not a chart. */
function telling(revisions: string[], earlier: string[], sources: Source[]): number {
  const changed =
    earlier.length > 0 ? revisions.findIndex((revision, index) => revision !== earlier[index]) : -1;
  return changed >= 0
    ? changed
    : Math.max(
        0,
        sources.findIndex(({ chart }) => !chart),
      );
}

function syncsOf(history: z.output<typeof historyEntry>[]): Sync[] {
  return history.map((entry, position) => {
    const [revisions, sources, before] = [revisionsOf(entry), sourcesOf(entry), history[position - 1]];
    const sourceIndex = telling(revisions, before ? revisionsOf(before) : [], sources);
    const { username, automated } = entry.initiatedBy;
    return {
      id: entry.id ?? 0,
      revision: revisions[sourceIndex],
      repoUrl: sources[sourceIndex]?.repoURL,
      sourceIndex,
      isChart: Boolean(sources[sourceIndex]?.chart),
      startedAt: entry.deployStartedAt,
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
      syncPolicy: part({ automated: maybe(z.object({ enabled: flag })) }),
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
      reconciledAt: instant,
    }),
  })
  .transform(({ metadata, spec, status }) => {
    const history = syncsOf(status.history);
    const last = history.at(-1);
    const sources = sourcesOf(spec);
    const sourceIndex = last?.sourceIndex ?? telling([], [], sources);
    const { phase, syncResult, ...operation } = status.operationState;
    const { automated } = spec.syncPolicy;
    return {
      ...metadata,
      destinationNamespace: spec.destination.namespace,
      syncStatus: status.sync.status || 'Unknown',
      healthStatus: status.health.status || 'Unknown',
      autoSync: automated !== undefined && automated.enabled !== false,
      revision: last?.revision,
      comparedRevision: revisionsOf(status.sync)[sourceIndex],
      repoUrl: spec.sourceHydrator.drySource?.repoURL ?? last?.repoUrl ?? sources[sourceIndex]?.repoURL,
      lastSyncAt: last?.deployedAt ?? (phase === 'Succeeded' ? operation.finishedAt : undefined),
      reconciledAt: status.reconciledAt,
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

export const commitSchema: z.ZodType<Commit> = z.object({ author: text, date: instant, message });
