/** An expected failure. Its message names the cause and the fix, and is safe to show to the caller. */
export class ArgusError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Further keys of the error result, such as `candidates`. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function invalid(message: string): ArgusError {
  return new ArgusError('validation_error', message);
}

/** How errors speak of one outside service. */
export interface Backend {
  /** The prefix of its error codes: `archiver` gives `archiver_timeout`. */
  code: string;
  /** Its name at the start of a sentence: "The archiver". */
  label: string;
  /** What to set in order to use it. */
  setting: string;
  /** Code endings that this backend spells differently, or lacks. */
  endings?: Record<string, string>;
}

/** Why a backend gave no answer. Never to be shown as "none" or "not found". */
export type Failure = 'unconfigured' | 'unavailable' | 'timeout' | 'error';

export class BackendError extends ArgusError {
  readonly failure: Failure;

  /** @param ending a `Failure`, or a finer kind of error such as `query_error` or `auth_error` */
  constructor(backend: Backend, ending: string, message: string, details?: Record<string, unknown>) {
    super(`${backend.code}_${backend.endings?.[ending] ?? ending}`, message, details);
    const isFailure = ending === 'unconfigured' || ending === 'unavailable' || ending === 'timeout';
    this.failure = isFailure ? ending : 'error';
  }
}

/** Returns the provider, or throws the `*_unconfigured` error that says how to get one. */
export function configured<Provider>(provider: Provider | undefined, backend: Backend): Provider {
  if (provider !== undefined) return provider;
  throw new BackendError(
    backend,
    'unconfigured',
    `${backend.label} is not configured. Set ${backend.setting}.`,
  );
}

export function failureOf(error: unknown): Failure {
  return error instanceof BackendError ? error.failure : 'error';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` or `ECONNREFUSED` of a system error. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
