export interface Caller {
  /** Stable for one person or connection. Confirmations and audit records are bound to it. */
  id: string;
  /** Only from a verified token or a named key. */
  roles: readonly string[];
  /** The API key that let the call in. */
  keyName?: string;
}

/** What every read of a backend takes. A `Call` is one. */
export interface ReadOptions {
  signal?: AbortSignal;
  /** The signed-in user's forwarded token. Whatever is read with it is cached under it. */
  userToken?: string;
  /** Passes by every cache and shared read, as the checks around a write must. */
  fresh?: boolean;
  /** By `performance.now()`: one deadline for several rounds of requests. */
  endsAt?: number;
}

/** One tool call, as the services see it. */
export interface Call extends ReadOptions {
  caller: Caller;
  signal: AbortSignal;
  /** False once the caller has cancelled or left. Unlike `signal`, it also tells during a write. */
  isAwaited(): boolean;
  /** Tells a waiting client what is happening, which also resets its timeout. */
  progress(message: string): void;
}

/** What every provider offers to `argus doctor`. */
export interface Checkable {
  /** Contacts the backend and says in one line what it found, or throws an error that names the fix. */
  check(options: ReadOptions): Promise<string>;
}
