#!/usr/bin/env bash
# Installs the real services, then runs a command where only loopback exists, so that no EPICS search
# or beacon can leave the machine. That takes root; for everyone else the EPICS variables do the same job.
set -euo pipefail

bash "$(dirname "$0")/install-real-services.sh"
if [ "$(id -u)" = 0 ]; then
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
