/** One running part of the simulated facility. */
export interface SimulatedBackend {
  /** The settings that point ARGUS at it. */
  env: Record<string, string>;
  close(): Promise<void>;
}
