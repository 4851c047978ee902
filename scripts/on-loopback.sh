#!/usr/bin/env bash
# Runs a command where only loopback exists, so that no EPICS search or beacon can leave the machine.
# That takes root. For everyone else, the EPICS variables that the tests set do the same job.
set -euo pipefail

if [ "$(id -u)" = 0 ]; then
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
