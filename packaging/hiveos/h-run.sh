#!/usr/bin/env bash
set -eu
source "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"

sheet() { jq --raw-output "$1" "$CUSTOM_CONFIG_FILENAME"; }
fail() { echo "error: $1" >&2 && exit 2; }

# The sheet's pools are one option, so its login is for them all, and not for a pool among the extra arguments.
mapfile -t words < <(sheet '(.pools | select(. != []) | "--url=\(join(","))"), (.user | select(. != "") | "--user=\(.)")')
# Every account can read a command line.
[ ! -s "$LENDWATT_PASSWORD_FILE" ] || words+=("--password-file=$LENDWATT_PASSWORD_FILE")
# xargs knows quotes, and expands nothing.
extra=$(sheet .extra | xargs --no-run-if-empty printf '%s\n') || fail "The flight sheet's extra arguments have an open quote."
[ -z "$extra" ] || mapfile -t -O ${#words[@]} words <<<"$extra"
[ ${#words[@]} != 0 ] || fail "The flight sheet names no pool. Fill in its pool URL and its wallet template."

mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")"
"$LENDWATT_FOLDER/lendwatt" quantus --data "$LENDWATT_DATA" --log-file "$CUSTOM_LOG_BASENAME.log" "${words[@]}" <&0 &
miner=$!
# `miner stop` types Ctrl-C, which the miner gets too. Hive's loop starts this again unless it dies of that signal.
trap 'wait $miner || true; trap - INT; kill -INT $$' INT
trap 'kill $miner; wait $miner; exit $?' TERM
wait $miner
