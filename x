#!/usr/bin/env bash
# The project's one command. It sets up whatever each task needs.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/setup.sh

usage() {
  cat <<'TEXT'
usage: ./x start [options]   build, and serve the page (options go to `lendwatt serve`)
       ./x build             target/release/lendwatt, the static site in dist/, and the npm package
       ./x test              every check
       ./x bench [part...]   the figures in docs/performance.md
TEXT
}

build() {
  need_rust
  need_node
  need_bundlers
  step "Building the worker, the package and the page"
  cargo fetch --locked --quiet
  # Offline, trunk takes wasm-bindgen and wasm-opt from PATH.
  trunk build --offline --locked
  step "Building the program"
  cargo build --locked --release --features page
}

check() {
  need_rust
  need_node
  need_test_devices
  step "Checking the style and types"
  cargo fmt --all --check
  npx biome ci --error-on-warnings
  npx tsc
  build
  step "Running clippy"
  cargo clippy --locked --all-targets --features page -- -D warnings
  cargo clippy --locked --package lendwatt --no-default-features -- -D warnings
  cargo clippy --locked --target wasm32-unknown-unknown --no-default-features --features web \
    --bin lendwatt-worker -- -D warnings
  step "Running the Rust tests"
  cargo test --locked --release --features page
  step "Running the browser tests"
  node --import tsx --test --test-concurrency=1 --test-reporter=spec tests/browser/*.test.ts
}

build_yardsticks() {
  local host target kind
  host=$(rustc --print host-tuple)
  for target in "$host" $WASM; do
    [ "$target" = "$host" ] && kind=bin || kind=cdylib
    cargo build --locked --release --package qp-poseidon-core --target "$target"
    for source in benches/*.rs; do
      rustc --edition 2024 -O "$source" --target "$target" --crate-type $kind --out-dir target/yardstick \
        --extern "qp_poseidon_core=target/$target/release/libqp_poseidon_core.rlib"
    done
  done
}

case ${1:-} in
  start)
    build
    exec target/release/lendwatt serve "${@:2}"
    ;;
  build) build ;;
  test) check ;;
  bench)
    build
    need_test_devices
    cargo build --locked --release --features page --example test-upstream
    build_yardsticks
    exec node --import tsx benches/main.ts "${@:2}"
    ;;
  help | -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
