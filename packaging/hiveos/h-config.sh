#!/usr/bin/env bash
# Hive sources this before each start. The flight sheet is kept as JSON, so that no shell ever reads its text.

source "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"
(
  umask 077
  export CUSTOM_URL CUSTOM_TEMPLATE CUSTOM_PASS CUSTOM_USER_CONFIG
  jq --null-input 'env | {
    pools: (.CUSTOM_URL // "" | [scan("[^\\s,]+")]),
    user: (.CUSTOM_TEMPLATE // ""),
    extra: (.CUSTOM_USER_CONFIG // "" | gsub("\r"; ""))
  }' >"$CUSTOM_CONFIG_FILENAME"
  # A pool with no password is sent x anyway.
  jq --null-input --join-output 'env.CUSTOM_PASS // "" | select(test("^\\s*x?\\s*$") | not)' >"$LENDWATT_PASSWORD_FILE"
)
