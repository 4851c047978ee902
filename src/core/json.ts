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
