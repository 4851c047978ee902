/** The value under `key`, which is made on first use. */
export function getOrCreate<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = make();
  map.set(key, value);
  return value;
}

/** Adds `item` to the list under each key. A key that repeats adds it once. */
export function addUnder<Item>(map: Map<string, Item[]>, keys: Iterable<string>, item: Item): void {
  for (const key of keys) {
    const list = map.get(key);
    if (!list) map.set(key, [item]);
    else if (list.at(-1) !== item) list.push(item);
  }
}
