// Finds the patterns that a name fits without trying them all: a site may have a rule for each of its PVs.
import { unique } from '../../core/collections.js';

/** What every match of a pattern starts with. A `|` lets a match start otherwise. */
const LITERAL_HEAD = /^(?!.*\|)[\w:-]*/;

/** Returns a function that gives the items with a pattern that one of `names` fits, in their own order. */
export async function indexByPattern<Item>(
  items: readonly Item[],
  patternsOf: (item: Item) => readonly string[],
): Promise<(...names: string[]) => Item[]> {
  const { default: picomatch } = await import('picomatch');
  // Here `*` also crosses colons, so that denying `SAFETY:*` leaves nothing under it open.
  const options = { bash: true, dot: true, nocase: true, nonegate: true, windows: false };
  const entries = items.flatMap((item, position) =>
    patternsOf(item).map((pattern) => ({ item, position, pattern, fits: picomatch(pattern, options) })),
  );
  const byHead = Map.groupBy(entries, ({ pattern }) => LITERAL_HEAD.exec(pattern)?.[0].toLowerCase() ?? '');
  const headLengths = unique([...byHead.keys()].map((head) => head.length));

  function fitting(name: string): typeof entries {
    const candidates = headLengths.flatMap((length) => byHead.get(name.slice(0, length).toLowerCase()) ?? []);
    return candidates.filter(({ fits }) => fits(name));
  }

  return (...names) => {
    const found = unique(names).flatMap(fitting);
    return unique(found.sort((a, b) => a.position - b.position).map(({ item }) => item));
  };
}
