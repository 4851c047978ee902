import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const DOCUMENTATION: Backend = { code: 'documentation', label: 'Documentation', setting: 'DOCS_PATH' };

export interface Passage {
  /** The file or record, then its heading or page in parentheses. */
  source: string;
  /** Whole, and not yet redacted. */
  text: string;
  /** Higher is better. Comparable only within one answer. */
  score: number;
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
