function exactly(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'object' && ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  return value;
}

/** Compact JSON that loses nothing: NaN, the infinities and integers beyond 2^53 become strings. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, isPlain(value) ? undefined : exactly);
}

/** Looking first is several times faster than a replacer, which few values need. */
function isPlain(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  if (Array.isArray(value)) return value.every(isPlain);
  return !ArrayBuffer.isView(value) && !('toJSON' in value) && Object.values(value).every(isPlain);
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(toJson(value));
}

/** How many of the first items fit in a JSON list of `maxBytes`, each in the form that `show` gives it. */
export function countThatFit<Item>(
  items: readonly Item[],
  maxBytes: number,
  show: (item: Item) => unknown = (item) => item,
): number {
  let bytes = 0;
  const firstTooMany = items.findIndex((item) => {
    bytes += jsonBytes(show(item)) + 1;
    return bytes > maxBytes;
  });
  return firstTooMany === -1 ? items.length : firstTooMany;
}
