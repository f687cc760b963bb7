#!/usr/bin/env bash
# A throwaway Docker engine (Debian's docker.io) with the images local/busybox:1 and localhost/app:1.
#   exports=$(docker.sh start DIR) && eval "$exports"
#   docker.sh stop DIR
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "$0")")/lib.sh"

prepare() {
  apt_install docker.io containerd runc busybox-static iproute2
  cat >"$STATE/containerd.toml" <<TOML
version = 2
root = "$STATE/containerd"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
TOML
  # The key path keeps dockerd from writing to /etc/docker.
  cat >"$STATE/daemon.json" <<JSON
{
  "hosts": ["unix://$STATE/docker.sock"],
  "data-root": "$STATE/data",
  "deprecated-key-path": "$STATE/key.json",
  "containerd": "/run/containerd/containerd.sock",
  "bridge": "none",
  "iptables": false,
  "ip-forward": false,
  "ip-masq": false
}
JSON
}

boot() {
  export DOCKER_HOST=unix://$STATE/docker.sock
  daemon containerd containerd --config "$STATE/containerd.toml"
  wait_until 30 containerd test -S /run/containerd/containerd.sock
  daemon dockerd dockerd --config-file "$STATE/daemon.json"
  wait_until 60 dockerd docker version
  busybox_image local/busybox:1 sh | docker load
  APP=1 busybox_image localhost/app:1 sh | docker load
}

exports() {
  echo "export DOCKER_HOST=unix://$STATE/docker.sock"
  echo "unset DOCKER_CONTEXT DOCKER_TLS_VERIFY"
  echo "export WHYBREAK_TEST_DOCKER=1"
}

service_main docker "$@"
