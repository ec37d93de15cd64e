#!/usr/bin/env bash
# Hive's agent sources this, and reads `khs` and `stats`. So it must not exit, or set anything else.

stats=$(
  source "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"
  "$LENDWATT_FOLDER/lendwatt" status --json --data "$LENDWATT_DATA" 2>/dev/null |
    jq --slurp --compact-output --arg version "$CUSTOM_VERSION" '
      def hex: ascii_downcase | explode | reduce .[] as $c (0; 16 * . + $c - (if $c > 57 then 87 else 48 end));
      # The 0a of 0000:0a:00.0.
      def bus: . // "" | split(":")[-2] | if . then hex else null end;
      .[0] // empty | {
        hs: [.devices[].rate / 1000],
        hs_units: "khs",
        # A rig that has lost its GPUs must wake the watchdog.
        total_khs: (if .healthy then .rate / 1000 else 0 end),
        temp: [.devices[].celsius],
        fan: [.devices[].fan],
        bus_numbers: [.devices[].bus | bus],
        uptime: (.uptime | floor),
        ar: [.shares.accepted + .shares.sent, .shares.rejected + .shares.stale],
        algo: "quantus",
        ver: $version
      }'
)
stats=${stats:-null}
# shellcheck disable=SC2034
khs=$(jq '.total_khs // 0' <<<"$stats")
