#!/usr/bin/env bash
# Installs the programs that `npm run test:real` and `npm run bench` start, outside the checkout.
set -euo pipefail

cache="${XDG_CACHE_HOME:-$HOME/.cache}/argus-real-services"

install() {
  local prefix="$cache/$1"
  shift
  # The marker is written last, so that an interrupted install is done again.
  [ "$(cat "$prefix/.installed" 2>/dev/null)" = "$*" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "The real services come from conda-forge: put micromamba on PATH and run this again." >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.installed"
}

install epics epics-base python=3.12 pyepics caproto mcp
install kubernetes kubernetes-server kubernetes-client etcd
install opensearch opensearch
install servers valkey-server prometheus kubernetes-helm
