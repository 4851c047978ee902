// Configuration history and issues, redacted and cut to the size of a result.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { ArgusError, configured, invalid } from '../../core/errors.js';
import { jsonBytes } from '../../core/json.js';
import { redactedStart, redactText } from '../../core/redaction.js';
import { counted, listed } from '../../core/text.js';
import { type TimeWindow, toIso } from '../../core/time.js';
import { textFromWorker } from '../../core/workers.js';
import { redactedExcerpt } from '../../providers/documents/excerpt.js';
import {
  BEAMLINE_FILE,
  type CommitQuery,
  type FileAddress,
  type FileChange,
  GIT,
  type Git,
  type GitFile,
  type Issue,
} from '../../providers/git/types.js';
import type {
  ConfigDiff,
  ConfigFile,
  ConfigHistory,
  DiffQuery,
  FoundIssue,
  FoundIssues,
  IssueSearch,
  Repositories,
} from './types.js';

export { BEAMLINE_FILE };

/** What a result may spend on text, which leaves room for its other keys. */
const TEXT_BYTES = 21_000;
/** A commit of very many files still shows this much of its first patch. */
const FEWEST_PATCH_BYTES = 8000;
const MAX_MESSAGE_LENGTH = 500;
const MAX_WINDOW_COMMITS = 50;
const MAX_ISSUES = 25;
/** A text up to this length is redacted in a few milliseconds, so it needs no worker. */
const MAX_INLINE_LENGTH = 50_000;

/** Some whole lines of a file or patch. */
interface Lines {
  text: string;
  /** Where to go on, if lines are left. */
  nextLine?: number;
  lineCount: number;
}

export class GitRepositories implements Repositories {
  readonly isConfigured: boolean;
  /** Under the provider's cached file or change, so that reading on does not redact it again. */
  private readonly redactions = new WeakMap<GitFile | FileChange, string>();

  constructor(private readonly provider: Git | undefined) {
    this.isConfigured = provider !== undefined;
  }

  beamlineCommits(window: TimeWindow, read: ReadOptions): Promise<ConfigHistory> {
    return this.history({ path: BEAMLINE_FILE, window, limit: MAX_WINDOW_COMMITS }, read);
  }

  async history(query: CommitQuery, read: ReadOptions): Promise<ConfigHistory> {
    const { items, more } = await this.git.commits(query, read);
    const isUnknown = items.length === 0 && !query.window;
    return {
      repo: this.git.resolve(query.repo),
      path: query.path,
      history: items.map(({ sha, author, time, message, url }) => ({
        sha,
        author,
        date: toIso(time),
        message: redactedStart(message.trim(), MAX_MESSAGE_LENGTH),
        url,
      })),
      note: isUnknown ? 'No commit touches this path. Check its spelling, and GIT_DEFAULT_REF.' : undefined,
      truncated: more
        ? `These are the latest ${items.length}. Raise limit in get_config_history for more.`
        : undefined,
    };
  }

  async file(address: FileAddress, startLine: number, read: ReadOptions): Promise<ConfigFile> {
    const file = await this.git.file(address, read);
    const { content, ...identity } = file;
    const { text, nextLine, lineCount } = linesOf(await this.redacted(file, content), startLine, TEXT_BYTES);
    const rest = `Lines ${startLine} to ${Number(nextLine) - 1} of ${lineCount}. Go on with start_line ${nextLine}.`;
    return { ...identity, truncated: nextLine ? rest : undefined, content: text };
  }

  async diff({ repo, sha, path, startLine }: DiffQuery, read: ReadOptions): Promise<ConfigDiff> {
    const { items, more } = await this.git.changes(repo, sha, read);
    const askedFirst = items.toSorted((a, b) => Number(b.path === path) - Number(a.path === path));
    const { diff, rest } = await this.patchesThatFit(askedFirst, startLine);
    const notices = [
      rest.length > 0 && `Patches were cut. For the rest ask again with: ${listed(rest, 3)}.`,
      more && `The commit changes more than these ${items.length} files.`,
    ];
    return { commit_sha: sha, truncated: notices.filter(Boolean).join(' ') || undefined, diff };
  }

  async searchIssues({ repos, words, state }: IssueSearch, read: ReadOptions): Promise<FoundIssues> {
    const { git } = this;
    const chosen = unique(repos?.length ? repos.map((repo) => git.resolve(repo)) : git.repositories);
    const failures: ArgusError[] = [];
    const listings = await Promise.all(
      chosen.map(async (repo) => {
        try {
          const { items, more } = await git.issues({ repo, words, state, limit: MAX_ISSUES }, read);
          return { items: items.map((issue) => ({ ...issue, repo })), more };
        } catch (error) {
          if (!(error instanceof ArgusError)) throw error;
          failures.push(new ArgusError(error.code, `${repo} could not be searched: ${error.message}`));
          return { items: [], more: false };
        }
      }),
    );
    const notes = failures.map(({ message }) => message);
    if (failures[0] && failures.length === chosen.length)
      throw new ArgusError(failures[0].code, notes.join(' '));

    const issues = listings.flatMap(({ items }) => items).sort((a, b) => b.updatedAt - a.updatedAt);
    const more = issues.length > MAX_ISSUES || listings.some((listing) => listing.more);
    return {
      issues: issues.slice(0, MAX_ISSUES).map((issue) => shownIssue(issue, words)),
      notes: notes.length > 0 ? notes : undefined,
      truncated: more ? 'More issues may match. Add words, or narrow state or repos.' : undefined,
    };
  }

  /** Every file is listed, and the earlier patches get the room. `rest` has the arguments that give each cut one. */
  private async patchesThatFit(
    changes: readonly FileChange[],
    startLine: number,
  ): Promise<{ diff: FileChange[]; rest: string[] }> {
    const bare = changes.map((change) => ({ ...change, patch: null }));
    let room = Math.max(FEWEST_PATCH_BYTES, TEXT_BYTES - jsonBytes(bare));
    const diff: FileChange[] = [];
    const rest: string[] = [];
    for (const [index, change] of changes.entries()) {
      if (change.patch === null) {
        diff.push(change);
        continue;
      }
      const firstLine = index === 0 ? startLine : 1;
      const { text, nextLine } =
        room > 0 ? linesOf(await this.redacted(change, change.patch), firstLine, room) : NO_ROOM;
      room = nextLine ? 0 : room - jsonBytes(text);
      if (nextLine) rest.push(`path ${change.path} and start_line ${nextLine}`);
      diff.push({ ...change, patch: text });
    }
    return { diff, rest };
  }

  /** All of the text is redacted before any is cut, because a secret may span lines. */
  private async redacted(holder: GitFile | FileChange, text: string): Promise<string> {
    if (text.length <= MAX_INLINE_LENGTH) return redactText(text);
    const redacted = this.redactions.get(holder) ?? (await textFromWorker('redaction', text));
    this.redactions.set(holder, redacted);
    return redacted;
  }

  private get git(): Git {
    return configured(this.provider, GIT);
  }
}

const NO_ROOM: Lines = { text: '', nextLine: 1, lineCount: 0 };

/** Whole lines from `startLine` on, within `maxBytes`. */
function linesOf(whole: string, startLine: number, maxBytes: number): Lines {
  const lines = whole.split('\n');
  const endsInNewline = lines.at(-1) === '';
  if (endsInNewline) lines.pop();
  if (startLine > Math.max(1, lines.length)) {
    throw invalid(
      `start_line ${startLine} is past the end: there are only ${counted(lines.length, 'line')}.`,
    );
  }
  let end = startLine - 1;
  for (let bytes = 0; end < lines.length; end++) {
    // Its two quotes stand in for the escaped newline.
    bytes += jsonBytes(lines[end]);
    // One line always goes, however long, so that reading on makes progress.
    if (bytes > maxBytes && end >= startLine) break;
  }
  const isCut = end < lines.length;
  const ending = whole && (isCut || endsInNewline) ? '\n' : '';
  const text = lines.slice(startLine - 1, end).join('\n') + ending;
  return { text, nextLine: isCut ? end + 1 : undefined, lineCount: lines.length };
}

function shownIssue(issue: Issue & { repo: string }, words: string): FoundIssue {
  const { id, repo, state, url, labels } = issue;
  return {
    id,
    repo,
    title: redactText(issue.title),
    state,
    url,
    labels,
    created_at: toIso(issue.createdAt),
    updated_at: toIso(issue.updatedAt),
    body_excerpt: redactedExcerpt(issue.body, words),
  };
}
