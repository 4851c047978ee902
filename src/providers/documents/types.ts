import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const DOCUMENTATION: Backend = { code: 'documentation', label: 'Documentation', setting: 'DOCS_PATH' };

export const EXCERPT_LENGTH = 400;

export interface Passage {
  /** The file or record, then its heading or page in parentheses. */
  source: string;
  /** Redacted, and at most `EXCERPT_LENGTH` characters. */
  excerpt: string;
  /** Higher is better. Comparable only within one answer. */
  score: number;
}

export function bestOf(passages: readonly Passage[], limit: number): Passage[] {
  return passages.toSorted((a, b) => b.score - a.score).slice(0, limit);
}

export interface FoundPassages {
  /** Best first. */
  passages: Passage[];
  /** What could not be searched, one sentence each. */
  notes: string[];
}

/** What local files, RAGFlow and the hub all offer. Their errors have `documentation_*` codes. */
export interface PassageSource {
  passages(query: string, limit: number, read: ReadOptions): Promise<FoundPassages>;
}

export type LocalDocuments = PassageSource & Checkable & { close(): Promise<void> };

export interface SearchRequest {
  id: number;
  query: string;
  limit: number;
}

/** The indexing worker's answer to a `SearchRequest`. */
export type SearchReply = { id: number } & (LocalFindings | { failure: string });

export interface LocalFindings extends FoundPassages {
  fileCount: number;
}
