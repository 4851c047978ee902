/**
 * V8 lets a heap grow to four times its live data before collecting, which for a large facility is hundreds of
 * megabytes. This is not the default, because collecting sooner would slow a small, busy server by a sixth.
 */
export async function collectGarbageSooner(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--heap-growing-percent=30');
}
