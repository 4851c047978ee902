// V8's defaults suit a machine with cores and memory to spare. These flags hold for the whole process.
import { setFlagsFromString } from 'node:v8';

/**
 * On two cores, long optimising compiles and many small collections compete with the first read of a thousand
 * PVs. Less inlining and a young heap that grows sooner make that read about a fifth faster.
 */
export function tuneForBursts(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=120 --semi-space-growth-factor=8');
  leaveWasmUnoptimised();
}

/** The HTTP parser is WebAssembly. Optimising it takes 50 ms, which only a busy shared server earns back. */
export function leaveWasmUnoptimised(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
}

/**
 * V8 lets a heap grow to four times its live data before collecting, which for a large facility is hundreds of
 * megabytes. This is not the default, because collecting sooner would slow a small, busy server by a sixth.
 */
export function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
