# shellcheck shell=bash
# What the scripts in this folder share. It sets $scripts, $root, $rma and $work, a temporary folder.
set -euo pipefail

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$scripts/../.." && pwd)
rma=$root/rma
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect COUNT PATTERN FILE...: that many lines match.
expect() {
    local found
    found=$(cat "${@:3}" | grep -cE "$2") || true
    ((found == $1)) || {
        cat "${@:3}" >&2
        fail "expected $1 lines like '$2', but found $found"
    }
}

# await COMMAND...: it succeeds within a minute.
await() {
    local end=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < end)) || fail "timed out: $*"
        sleep 0.05
    done
}

# Runs the calling script again with no network but its own, and with processes and mounts that end when it does.
isolate() {
    [[ ${RMA4J_ISOLATED:-} ]] && return
    ((EUID == 0)) || fail "this script makes namespaces, so it needs root"
    "$rma" java --version >/dev/null # A build may need the real network.
    RMA4J_ISOLATED=1 unshare --net --pid --kill-child --mount-proc bash "$0"
    exit
}

millis() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }

# compile NAME...: compiles these programs of this folder into $work.
compile() {
    local name
    for name in "$@"; do
        "$rma" java com.sun.tools.javac.Main -d "$work" "$scripts/$name.java"
    done
}

# The command of one rank of ClusterCheck, once that is compiled.
# shellcheck disable=SC2034 # The scripts use it.
check=("$rma" java -cp "$work" ClusterCheck)
