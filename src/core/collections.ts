export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function chunked<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Adds `item` to the list under each key. A key that repeats adds it once. */
export function addUnder<Item>(map: Map<string, Item[]>, keys: Iterable<string>, item: Item): void {
  for (const key of keys) {
    const list = map.get(key);
    if (!list) map.set(key, [item]);
    else if (list.at(-1) !== item) list.push(item);
  }
}
