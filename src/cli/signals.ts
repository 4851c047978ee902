/** Settles on Ctrl-C or its like. The process then lives on, so that writes can finish and jobs can stop. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    // Not `once`: while write-file-atomic saves a file, it ends the process unless it sees another listener.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
