import type * as z from 'zod';
import { invalid, messageOf } from './errors.js';

/** How far aliases may multiply a document. Real files stay far below; an alias bomb is far above. */
const MAX_ALIAS_COUNT = 10_000;

export interface YamlOptions {
  /** Lets the last of two equal keys win, as Helm does. */
  repeatedKeys?: boolean;
  /** Keeps every scalar a string, so that `001` stays "001". */
  asText?: boolean;
}

export interface YamlFile {
  source: string;
  value: unknown;
  /** The line of the value at `path`, or of its nearest ancestor that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** Parses one YAML document. Errors name `source` and the line. */
export async function parseYaml(
  text: string,
  source: string,
  { repeatedKeys = false, asText = false }: YamlOptions = {},
): Promise<YamlFile> {
  // Once bundled, a CommonJS package that is imported late has only its default export.
  const { parseDocument, LineCounter, isNode } = (await import('yaml')).default;
  const lineCounter = new LineCounter();
  try {
    const document = parseDocument(text, {
      lineCounter,
      merge: true,
      schema: asText ? 'failsafe' : 'core',
      uniqueKeys: !repeatedKeys,
      // The excerpt in a pretty error could hold a password from the file.
      prettyErrors: false,
    });
    const [fault] = document.errors;
    if (fault) throw new Error(`line ${lineCounter.linePos(fault.pos[0]).line}: ${fault.message}`);
    const lineOf = (path: readonly PropertyKey[]): number => {
      const node = document.getIn(path, true);
      if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
      return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
    };
    return { source, value: document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }), lineOf };
  } catch (error) {
    throw invalid(`${source} is not usable YAML: ${messageOf(error)}`);
  }
}

/** Checks a parsed file against `schema`. The error gives the line of each fault. */
export function checkYaml<T>(file: YamlFile, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(file.value ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 5).map((issue) => {
    const at = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `line ${file.lineOf(at)}: ${at.join('.') || 'top level'}: ${issue.message}`;
  });
  throw invalid(`${file.source}, ${faults.join('; ')}`);
}
