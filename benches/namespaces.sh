#!/usr/bin/env bash
# Runs three workers over TCP, each in a network namespace of its own: once to the end, and once with a partition.
#
#     sudo benches/namespaces.sh [BINARY [DEVICES]]
#
# It needs Linux, root and `ip`. The namespaces meet only each other, on a bridge in a fourth, and are removed at the end.
set -euo pipefail
evaluator=$(realpath "${1:-target/release/evaluator}")
devices=${2:-5}
scsi=$(realpath "$(dirname "$0")/../models/scsi.plts")
silence=5
ranks=(0 1 2)
net=evaluator-$$
folder=$(mktemp -d)
cd "$folder"

clean_up() {
    for name in hub "${ranks[@]}"; do
        ip netns pids "$net-$name" 2>/dev/null | xargs -r kill -KILL || true
        ip netns delete "$net-$name" 2>/dev/null || true
    done
    rm -r "$folder"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    tail -n +1 ./*.out ./*.err >&2
    exit 1
}

# Starts each rank with these arguments.
start() {
    for rank in "${ranks[@]}"; do
        : >"$rank.err"
        ip netns exec "$net-$rank" "$evaluator" "$@" --hosts hosts --rank "$rank" --secret-file secret \
            --silence-timeout $silence --timeout 600 >"$rank.out" 2>"$rank.err" &
        pids[rank]=$!
    done
}

# Waits for each rank, which must exit with this status.
expect() {
    for rank in "${ranks[@]}"; do
        wait "${pids[rank]}" && status=0 || status=$?
        [ "$status" = "$1" ] || fail "rank $rank has status $status instead of $1"
    done
}

ip netns add "$net-hub"
ip -n "$net-hub" link add switch up type bridge
for rank in "${ranks[@]}"; do
    address=192.0.2.$((rank + 1))
    ip netns add "$net-$rank"
    ip -n "$net-hub" link add "port$rank" type veth peer name eth0 netns "$net-$rank"
    ip -n "$net-hub" link set "port$rank" master switch up
    ip -n "$net-$rank" address add "$address/24" dev eth0
    ip -n "$net-$rank" link set eth0 up
    echo "$address" >>hosts
done
(umask 077 && head -c 32 /dev/urandom | base64 >secret)

echo "== SCSI-2 with $devices devices"
start "$scsi" -D "n=$devices" --stats
expect 0
cat 0.out 0.err
"$evaluator" "$scsi" -D "n=$devices" | cmp -s - 0.out || fail "one process gives another report"

echo "== A search without an end, from which worker 2 is cut off"
echo 'automaton Endless is var x: nat := 0, y: nat := 0 action a eff x += 1 action b eff y += 1 end automaton' >endless.plts
start endless.plts --verbose
until grep -q checking 0.err; do
    kill -0 "${pids[0]}" 2>/dev/null || fail "the search has not begun"
    sleep 0.1
done
# Its own link stays up, so nothing tells it that its packets are dropped.
ip -n "$net-hub" link set port2 nomaster
SECONDS=0
expect 2
echo "all have ended after $SECONDS s, with a silence timeout of $silence s"
grep error ./*.err
[ "$SECONDS" -le $((silence + 3)) ] || fail "that is too late"
[ -z "$(cat ./*.out)" ] || fail "there is a verdict"
for rank in 0 1; do
    grep -q 'worker 2 (192.0.2.3:7400) has been silent' "$rank.err" || fail "rank $rank does not name worker 2"
done
echo "passed"
