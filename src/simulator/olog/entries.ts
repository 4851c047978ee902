export interface EntrySpec {
  id?: number;
  title: string;
  /** Markdown. */
  text: string;
  /** Unix milliseconds. Default: now. */
  createdAt?: number;
  author?: string;
  /** Default: `operations`. */
  logbooks?: string[];
  tags?: string[];
  level?: string;
  /** File names. */
  attachments?: string[];
}

/** An entry in Olog's own format. */
export interface StoredEntry {
  id: number;
  owner: string;
  title: string;
  level: string;
  source: string;
  description: string;
  createdDate: number;
  modifyDate: number | null;
  logbooks: { name: string }[];
  tags: { name: string }[];
  properties: unknown[];
  attachments: { id: string; filename: string }[];
}

export function storedEntry(spec: EntrySpec, id: number): StoredEntry {
  return {
    id,
    owner: spec.author ?? 'operator',
    title: spec.title,
    level: spec.level ?? 'Info',
    source: spec.text,
    description: plainText(spec.text),
    createdDate: spec.createdAt ?? Date.now(),
    modifyDate: null,
    logbooks: (spec.logbooks ?? ['operations']).map((name) => ({ name })),
    tags: (spec.tags ?? []).map((name) => ({ name })),
    properties: [],
    attachments: (spec.attachments ?? []).map((filename) => ({ id: `${id}-${filename}`, filename })),
  };
}

/** Enough of Olog's rendering to tell an entry's description from its source. */
export function plainText(markdown: string): string {
  return markdown.replace(/\*\*|^#+ /gm, '');
}
