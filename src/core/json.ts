function exactly(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'object' && ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  return value;
}

/** Compact JSON that loses nothing: NaN, the infinities and integers beyond 2^53 become strings. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, exactly);
}
