#!/usr/bin/env bash
set -euo pipefail

bash scripts/install-real-services.sh
exec bash scripts/on-loopback.sh npx --no-install vitest run --project real "$@"
