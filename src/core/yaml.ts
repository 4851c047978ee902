import type { LoadOptions } from 'js-yaml';
import type * as z from 'zod';
import { invalid, messageOf } from './errors.js';

/** These hold with every alias written out, because that is the document that its readers will walk. */
const MAX_VALUES = 1_000_000;
const MAX_CHARACTERS = 32_000_000;
const MAX_DEPTH = 100;

interface YamlOptions {
  /** Lets the last of two equal keys win, as Helm does. */
  repeatedKeys?: boolean;
  /** Keeps every scalar a string, so that `001` stays "001", and ignores tags such as `!vault`. */
  asText?: boolean;
}

export interface YamlFile {
  source: string;
  value: unknown;
  /** The line of the key or item at `path`, or of its nearest ancestor that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** A value, with where it stands. The children of a map are its keys and values in turn. */
interface Node {
  line: number;
  value?: unknown;
  children: Node[];
}

/** Parses one YAML document. Errors name `source` and the line. */
export async function parseYaml(
  text: string,
  source: string,
  { repeatedKeys = false, asText = false }: YamlOptions = {},
): Promise<YamlFile> {
  const { load, CORE_SCHEMA, FAILSAFE_SCHEMA, Type, YAMLException } = await import('js-yaml');
  const mergeKey = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (key) => key === '<<' });
  const anyTag = (['scalar', 'sequence', 'mapping'] as const).map(
    (kind) => new Type('', { kind, multi: true }),
  );
  const schema = asText ? FAILSAFE_SCHEMA.extend(anyTag) : CORE_SCHEMA;
  const options = {
    schema: schema.extend({ implicit: [mergeKey] }),
    json: repeatedKeys,
    maxDepth: MAX_DEPTH,
    maxTotalMergeKeys: MAX_VALUES,
  };
  try {
    const value = load(text, options);
    // Lines are needed only for an error, so the text is read again for them.
    const tree = (): Node => treeOf((listener) => load(text, { ...options, listener }));
    const file: YamlFile = { source, value, lineOf: (path) => lineAt(tree(), path) ?? 1 };
    checkSize(file);
    return file;
  } catch (error) {
    // The parser's own message quotes the file, and so could show a password.
    const isPlaced = error instanceof YAMLException && error.mark;
    const reason = isPlaced ? `line ${error.mark.line + 1}: ${error.reason}` : messageOf(error);
    throw invalid(`${source} is not usable YAML: ${reason}.${pastingHint(text)}`);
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

/** Text that was copied from a web page or a chat has faults that the parser's message does not reveal. */
function pastingHint(text: string): string {
  if (text.startsWith('```')) return ' Remove the lines of backticks around it.';
  return text.includes('\u00a0') ? ' It holds no-break spaces: replace them with plain ones.' : '';
}

function checkSize(file: YamlFile): void {
  let values = 0;
  let characters = 0;
  const path: PropertyKey[] = [];
  function visit(value: unknown): void {
    if (typeof value === 'string') characters += value.length;
    if (++values > MAX_VALUES || characters > MAX_CHARACTERS) {
      const limits = `${MAX_VALUES} values or ${MAX_CHARACTERS} characters`;
      throw new Error(`with any aliases written out, it is over the limit of ${limits}`);
    }
    if (typeof value !== 'object' || value === null) return;
    if (path.length > MAX_DEPTH) {
      throw new Error(`line ${file.lineOf(path)}: an alias holds itself, or nests over ${MAX_DEPTH} levels`);
    }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      if (typeof key === 'string') characters += key.length;
      path.push(key);
      visit(Reflect.get(value, key));
      path.pop();
    }
  }
  visit(file.value);
}

function treeOf(parse: (listener: LoadOptions['listener']) => unknown): Node {
  const root: Node = { line: 1, children: [] };
  const open = [root];
  parse((event, { line, result }) => {
    if (event === 'open') {
      open.push({ line: line + 1, children: [] });
      return;
    }
    const node = { ...(open.pop() ?? root), value: result };
    // The parser first tries a value as the key of a map, and then reports it twice.
    const [only, second] = node.children;
    open.at(-1)?.children.push(only && !second && only.value === result ? only : node);
  });
  return root.children[0] ?? root;
}

function lineAt({ value, children }: Node, [step, ...rest]: readonly PropertyKey[]): number | undefined {
  if (step === undefined) return undefined;
  if (Array.isArray(value)) {
    const item = children[Number(step)];
    return item && (lineAt(item, rest) ?? item.line);
  }
  const keyAt = children.findIndex((child, index) => index % 2 === 0 && String(child.value) === step);
  const content = children[keyAt + 1];
  return keyAt >= 0 && content ? (lineAt(content, rest) ?? children[keyAt]?.line) : undefined;
}
