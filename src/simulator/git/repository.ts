// The questions that both hosts' APIs ask of a simulated repository.
import { createHash } from 'node:crypto';
import { shareOfWords } from '../word-match.js';
import type { SimulatedCommit, SimulatedIssue, SimulatedRepository } from './spec.js';

const CONTEXT_LINES = 3;

type Revision = SimulatedCommit & { sha: string };

interface Change {
  path: string;
  status: 'added' | 'removed' | 'modified';
  patch: string;
  additions: number;
  deletions: number;
}

export function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('hex');
}

/** The commits up to `ref`, newest first. Undefined if there is no such ref. */
export function historyOf(
  { name, commits }: SimulatedRepository,
  ref: string | null,
): Revision[] | undefined {
  const history = commits
    .map((commit, index) => ({ ...commit, sha: commit.sha ?? hashOf(name + index) }))
    .reverse();
  if (ref === null || ref === 'HEAD' || ref === 'main') return history;
  const index = history.findIndex(({ sha }) => sha.startsWith(ref));
  return index < 0 ? undefined : history.slice(index);
}

export function contentOf(history: readonly Revision[], path: string): string | undefined {
  return history.find(({ files }) => Object.hasOwn(files, path))?.files[path] ?? undefined;
}

/** Those that fit the query's `path`, `since` and `until`. */
export function commitsFor(history: readonly Revision[], query: URLSearchParams): Revision[] {
  const path = query.get('path');
  const [since, until] = [Date.parse(query.get('since') ?? ''), Date.parse(query.get('until') ?? '')];
  return history.filter(
    ({ files, time }) => (!path || Object.hasOwn(files, path)) && !(time < since) && !(time > until),
  );
}

/** What the newest commit of `history` changed. */
export function changesOf([commit, ...earlier]: readonly Revision[]): Change[] {
  return Object.entries(commit?.files ?? {}).map(([path, content]) => {
    const before = contentOf(earlier, path);
    const status = before === undefined ? 'added' : 'modified';
    return {
      path,
      status: content === null ? 'removed' : status,
      ...hunkOf(linesOf(before), linesOf(content)),
    };
  });
}

function linesOf(content: string | null | undefined): string[] {
  return content ? content.replace(/\n$/, '').split('\n') : [];
}

/** One hunk, from the first line that differs to the last. */
function hunkOf(before: string[], after: string[]): Pick<Change, 'patch' | 'additions' | 'deletions'> {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const above = before.slice(Math.max(0, head - CONTEXT_LINES), head);
  const below = before.slice(before.length - tail).slice(0, CONTEXT_LINES);
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  const range = (changed: string[]): string =>
    `${head - above.length + 1},${above.length + changed.length + below.length}`;
  const marked = (mark: string, lines: string[]): string[] => lines.map((line) => mark + line);
  const lines = [
    ...marked(' ', above),
    ...marked('-', removed),
    ...marked('+', added),
    ...marked(' ', below),
  ];
  const patch = [`@@ -${range(removed)} +${range(added)} @@`, ...lines].join('\n');
  return { patch, additions: added.length, deletions: removed.length };
}

/** Latest first. */
export function issuesOf(
  { issues = [] }: SimulatedRepository,
  words: string,
  closed: boolean | undefined,
): (SimulatedIssue & { number: number })[] {
  return issues
    .map((issue, index) => ({ ...issue, number: index + 1 }))
    .filter((issue) => shareOfWords(words, `${issue.title} ${issue.body ?? ''}`) === 1)
    .filter((issue) => closed === undefined || closed === Boolean(issue.closed))
    .sort((a, b) => b.time - a.time);
}

/** The page that the query asks for, and the Link header if there is another. */
export function pageOf<Item>(
  items: readonly Item[],
  query: URLSearchParams,
): { page: Item[]; headers: Record<string, string> } {
  const size = Math.min(Number(query.get('per_page') ?? 20), 100);
  const number = Number(query.get('page') ?? 1);
  const link = `<?page=${number + 1}&per_page=${size}>; rel="next"`;
  return {
    page: items.slice((number - 1) * size, number * size),
    headers: number * size < items.length ? { link } : {},
  };
}
